import shlex

import pytest

from fimbeam.pipeline import Recipe
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.objectives.fitting import given_tokenizer
from fimbeam.transforms.tokenizers.presets import FIM_ROLES
from tests.samples import byte_tokenizer


@pytest.fixture
def fitted(tmp_path):
    def fit(controls, **settings):
        settings["name"] = byte_tokenizer(tmp_path / "t.json", controls.split())
        recipe = Recipe().updated({f"tokenizer.{key}": value for key, value in settings.items()})
        return given_tokenizer(recipe.tokenizer, recipe.example_spec)

    return fit


@pytest.mark.parametrize("preset", ["", "qwen"])
@pytest.mark.parametrize(
    "sentinels",
    [
        "<|x:fim_prefix|> <|x:fim_suffix|> <|x:fim_middle|>",
        "<PRE> <SUF> <MID>",
        "[fim_begin] [fim_hole] [fim_end]",
        "<FimPrefix> <FimSuffix> <FimMiddle>",
    ],
)
def test_lookalikes_are_named_with_a_setting_that_uses_them(fitted, sentinels, preset):
    with pytest.raises(RequestError, match="--add-sentinels") as refusal:
        fitted(f"</s> {sentinels}", preset=preset)
    (warning,) = fitted(f"</s> {sentinels}", preset=preset, add_sentinels=True).warnings
    assert sentinels in warning and warning.partition(". ")[2] in str(refusal.value)
    key, template = shlex.split(warning.partition("--set ")[2].partition(", ")[0])[0].split("=")
    advised = fitted(f"</s> {sentinels}", preset=preset, **{key.removeprefix("tokenizer."): template})
    assert [advised.facts["roles"][role] for role in ("end", *FIM_ROLES)] == [0, 1, 2, 3]
    assert (advised.facts["size"], advised.warnings) == (500, ())


def test_part_of_a_set_is_offered_by_role(fitted):
    (warning,) = fitted("</s> <|suf_x|> [SUFFIX]", add_sentinels=True).warnings
    assert "--set 'tokenizer.roles.fim_suffix=[SUFFIX]'" in warning


def test_other_tokens_give_no_warning(fitted):
    assert fitted("</s> <pre> <|im_start|> <|PREVIOUS|> <|mid_turn|>", add_sentinels=True).warnings == ()


@pytest.mark.parametrize("preset", ["", "qwen", "codellama"])
@pytest.mark.parametrize("end", ["<|end_of_text|>", "</s>", "<｜end▁of▁sentence｜>", "[EOS]"])
def test_an_end_token_gets_no_twin(fitted, end, preset):
    assert fitted(end, preset=preset, add_sentinels=True).facts["roles"]["end"] == 0


def test_an_end_token_is_added_where_there_is_none(fitted):
    assert fitted("<|user|>", add_sentinels=True).facts["roles"]["end"] == 503
