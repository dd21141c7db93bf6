import pytest

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer, train_tokenizer
from fimbeam.transforms.tokenizers.layouts import LAYOUTS
from fimbeam.transforms.tokenizers.presets import FIM_ROLES
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests.needs import shared_data
from tests.samples import byte_tokenizer


@pytest.fixture
def create(tmp_path):
    name = byte_tokenizer(tmp_path / "t.json", ["</s>", "<|a|>", "<[b]>", "[C]"])
    return lambda **settings: create_tokenizer(TokenizerSettings(**{"name": name} | settings))


@pytest.mark.parametrize(
    ("template", "layout", "ids"),
    [
        ("<|a|>{prefix}<[b]>{suffix}[C]", "psm", [1, 2, 3]),
        ("<|a|>{{{prefix}}}<[b]>{{{ suffix }}}[C]", "psm", [1, 2, 3]),
        ("<|a|>{suffix}<[b]>{prefix}[C]", "spm1", [2, 1, 3]),
        ("<|a|><[b]>{suffix}[C]{prefix}", "spm2", [1, 2, 3]),
        ("<[b]>[C]{suffix}<|a|>{prefix}", "spm2", [2, 3, 1]),
        ("[C]{suffix}<|a|>{prefix}", "codestral", [1, 3, None]),
    ],
)
def test_a_template_gives_the_order_and_the_sentinels_and_is_saved(create, tmp_path, template, layout, ids):
    save_tokenizer(*create(layout=template), tmp_path / "saved")
    saved = create(name=str(tmp_path / "saved"))[0]
    for tokenizer in (create(layout=template)[0], saved, load_tokenizer(tmp_path / "saved")):
        assert (tokenizer.preset.layout, tokenizer.preset.stated) == (layout, True)
        assert list(map(tokenizer.roles.get, FIM_ROLES)) == ids


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_name_keeps_the_familys_sentinels(toy_tokenizer, create, layout):
    tokenizer, _ = create(name=toy_tokenizer, layout=layout)
    assert (tokenizer.preset.layout, list(map(tokenizer.role, FIM_ROLES))) == (layout, [1, 3, 2])


def test_code_llamas_template_has_its_sentinels_spaces(create):
    name = str(shared_data("tokenizers/codellama"))
    tokenizer, _ = create(name=name, preset="generic", layout="<PRE> {prefix} <SUF>{suffix} <MID>")
    assert list(map(tokenizer.role, FIM_ROLES)) == [32007, 32008, 32009]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layout": "spm"}, "none of the four orders: psm is <PRE>{prefix}<SUF>{suffix}<MID>"),
        ({"layout": "<|a|>{prefix}<[b]>{suffix}"}, "none of the four orders"),
        ({"layout": "<|a|>{prefix}<[b]>{prefix}[C]"}, "none of the four orders"),
        ({"layout": "<|a|>{prefix}<[b]>{suffix}[C]{middle}"}, "not a single token"),
        ({"layout": "<|a|>{prefix}<[b]>{suffix}[C]\n"}, r"'\[C\]\\n' is not a single token"),
        ({"layout": "Fill in: <|a|>{prefix}<[b]>{suffix}[C]"}, "not a single token"),
        ({"layout": "<|a|> {prefix}<[b]>{suffix}[C]"}, "not a single token"),
        ({"layout": "<|a|>{prefix}<|a|>{suffix}[C]"}, "one token twice"),
        ({"layout": "</s>[C]{suffix}<|a|>{prefix}"}, "Take </s> out"),
        ({"layout": "[C]{suffix}<|a|>{prefix}", "roles": {"fim_prefix": "<[b]>"}}, "Set only one"),
        ({"layout": "psm", "family": "tree"}, "whole files only"),
        ({"layout": "psm", "family": "lexical"}, "whole files only"),
    ],
)
def test_a_wrong_layout_is_refused_even_where_tokens_may_be_added(create, settings, message):
    with pytest.raises(RequestError, match=message):
        create(add_sentinels=True, **settings)


def test_a_missing_sentinel_is_added_only_on_request(create):
    with pytest.raises(RequestError, match=r"no entry <new> \(fim_middle\).*--add-sentinels"):
        create(layout="<|a|>{prefix}<[b]>{suffix}<new>")
    tokenizer, _ = create(layout="<|a|>{prefix}<[b]>{suffix}<new>", add_sentinels=True)
    assert list(map(tokenizer.role, FIM_ROLES)) == [1, 2, 500]
    assert "grew from 500 to 501" in tokenizer.notes[0]


def test_a_trained_tokenizer_has_the_templates_sentinels_in_place_of_the_presets():
    tokenizer = train_tokenizer(["x = 1\n"], TokenizerSettings(layout="<S>{suffix}<P>{prefix}<M>"))
    assert tokenizer.to_tokens(map(tokenizer.role, FIM_ROLES)) == ["<P>", "<S>", "<M>"]
    assert tokenizer.preset.layout == "spm1" and "<fim_prefix>" not in tokenizer.vocabulary
