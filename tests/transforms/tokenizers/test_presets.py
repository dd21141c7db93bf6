import json

import pytest

from fimbeam.pipeline import Recipe
from fimbeam.transforms.objectives.fitting import given_tokenizer
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.presets import FIM_ROLES
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests.needs import hub_model, shared_data
from tests.samples import byte_tokenizer

BIGCODE = "<fim_prefix> <fim_middle> <fim_suffix> <fim_pad> <filename> <gh_stars> <reponame>"
BARS = "<|fim_prefix|> <|fim_middle|> <|fim_suffix|> <|fim_pad|>"


def created(path, **settings):
    return create_tokenizer(TokenizerSettings(name=str(path), **settings))[0]


@pytest.mark.parametrize(
    ("controls", "preset", "layout"),
    [
        (f"<|endoftext|> {BIGCODE}", "starcoder", "psm"),
        (f"<|endoftext|> {BIGCODE} <think>", "starcoder", "psm"),
        (f"<|endoftext|> {BIGCODE} <system> <think>", "mellum", "spm1"),
        (f"<|end_of_text|> {BIGCODE}", "granite-3.3", "psm"),
        (f"<|endoftext|> {BARS} <|file_sep|> <think>", "qwen", "psm"),
        (f"<|end_of_text|> {BARS} <|filename|> <|reponame|> <think>", "granite-4", "psm"),
        ("<|endoftext|> <|code_prefix|> <|code_middle|> <|code_suffix|> [gMASK] <sop>", "glm-4.5", "psm"),
        ("<|end_of_text|> <|prefix|> <|middle|> <|suffix|>", "falcon-h1-tiny", "psm"),
    ],
)
def test_a_family_is_told_by_its_vocabulary_and_needs_no_new_token(tmp_path, controls, preset, layout):
    tokenizer = created(byte_tokenizer(tmp_path / "t.json", controls.split()), add_sentinels=True)
    assert (tokenizer.preset.name, tokenizer.preset.layout, tokenizer.preset.stated) == (preset, layout, False)
    assert [tokenizer.role(role) for role in ("end", *FIM_ROLES)] == [0, 1, 3, 2]
    assert (tokenizer.size, tokenizer.notes, tokenizer.warnings) == (500, (), ())


def test_starcoders_own_vocabulary_with_mellums_marks_is_mellum(tmp_path):
    definition = json.loads(shared_data("tokenizers/starcoder/tokenizer.json").read_bytes())
    for token in ("<system>", "<think>"):
        definition["added_tokens"].append({"id": 0, "content": token, "special": True})
    (tmp_path / "tokenizer.json").write_text(json.dumps(definition))
    assert created(tmp_path).preset.name == "mellum"


def test_a_saved_tokenizer_keeps_the_preset_that_it_was_saved_with(tmp_path):
    path = byte_tokenizer(tmp_path / "t.json", f"<|endoftext|> {BIGCODE} <system> <think>".split())
    save_tokenizer(created(path, preset="starcoder"), TokenizerSettings(), tmp_path / "saved")
    assert load_tokenizer(tmp_path / "saved").preset.name == "starcoder"


def test_smollm2_gets_its_sentinels_unasked_and_keeps_its_preset_with_them(tmp_path):
    recipe = Recipe().updated({"tokenizer.name": hub_model("HuggingFaceTB/SmolLM2-135M")})
    shipment = given_tokenizer(recipe.tokenizer, recipe.example_spec)
    assert [shipment.facts["roles"][role] for role in FIM_ROLES] == [49152, 49153, 49154]
    assert "Resize the model's embeddings" in shipment.notes[-1]
    # As a trainer saves it, without fimbeam's own description.
    (tmp_path / "tokenizer.json").write_bytes(shipment.files["tokenizer.json"])
    preset = created(tmp_path).preset
    assert (preset.name, preset.layout) == ("smollm2", "spm2")
