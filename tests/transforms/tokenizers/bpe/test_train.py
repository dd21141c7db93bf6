from pathlib import Path

import pytest

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.families import train_tokenizer
from fimbeam.transforms.tokenizers.presets import PRESETS, detect
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

TEXTS = Path(__file__).read_text().split("\n\n")


def trained(texts=TEXTS, **settings):
    return train_tokenizer(texts, TokenizerSettings(**{"vocab_size": 500} | settings))


def pieces(tokenizer, text):
    return tokenizer.to_tokens(tokenizer.encode(text))


def test_the_same_texts_in_any_order_give_the_same_files(tmp_path):
    files = []
    for texts in (TEXTS, TEXTS[::-1]):
        trained(texts).save(tmp_path)
        files.append({path.name: path.read_bytes() for path in tmp_path.iterdir()})
    assert files[0] == files[1]
    assert set(files[0]) == {"tokenizer.json", "tokenizer_config.json", "controls.json", "vocab.json", "merges.txt"}


@pytest.mark.parametrize("name", PRESETS)
def test_each_familys_sentinels(name):
    tokenizer, preset = trained(preset=name), PRESETS[name]
    assert tokenizer.size == 500 and tokenizer.engine.startswith("gigatoken") and not tokenizer.loses
    alike = {"granite": "starcoder", "mellum": "starcoder", "smollm2": "stablecode"}
    assert detect(tokenizer.vocabulary).name == alike.get(name, name)
    assert {role: tokenizer.tokens[tokenizer.role(role)] for role in preset.spellings} == preset.spellings
    text = " ".join(preset.spellings.values()) + "\U00040000 尺寸  1"
    tokenizer.audit(text)
    assert tokenizer.decode(ids := tokenizer.encode(text)) == text
    assert not set(tokenizer.roles.values()) & set(ids.tolist())


def test_start_end_and_unknown_tokens():
    tokenizer = trained(preset="generic", roles={"start": "[SOS]", "end": "[EOS]", "unknown": "[UNK]"})
    assert tokenizer.roles == {"end": 0, "start": 1, "unknown": 2}
    assert tokenizer.to_tokens(range(4)) == ["[EOS]", "[SOS]", "[UNK]", "!"]
    assert trained().preset.name == "starcoder2"


def test_digits():
    assert pieces(trained(["2024"] * 3), "2024") == ["2", "0", "2", "4"]
    assert pieces(trained(["2024"] * 3, split_digits=False), "2024") == ["2024"]


def test_minimum_frequency():
    assert pieces(trained(["ab"] * 3 + ["cd"] * 2, min_frequency=3), "abcd") == ["ab", "c", "d"]
    assert pieces(trained(["ab"] * 3 + ["cd"] * 2), "abcd") == ["ab", "cd"]


def test_added_tokens_are_text():
    tokenizer = trained(added_tokens=("<T>", "\t\t", "größe"))
    assert pieces(tokenizer, "x<T>\t\t größe") == ["x", "<T>", "\t\t", "Ġ", "größe"]
    assert tokenizer.decode(tokenizer.encode("<T>größe")) == "<T>größe"
    assert tokenizer.size == 500 and tokenizer.engine.startswith("gigatoken")


def test_a_long_run_makes_no_long_token():
    assert max(map(len, trained(["=" * 200_000]).vocabulary)) == 256


@pytest.mark.parametrize("before", [0, 1, 127, 128, 129, 255])
def test_a_run_just_over_the_limit_is_found_wherever_it_starts(before):
    assert max(map(len, trained(["\n" * before + "=" * 257] * 2).vocabulary)) == 256


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vocab_size": 260}, "at least 263"),
        ({"added_tokens": ("é",)}, "spells other bytes"),
        ({"added_tokens": ("<fim_prefix>",)}, "a control token"),
        ({"family": "glm"}, "cannot be trained"),
        ({"family": "bpee"}, "Choose one of"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(RequestError, match=message):
        trained(**settings)
