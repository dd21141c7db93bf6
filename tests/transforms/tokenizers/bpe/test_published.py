"""Published tokenizers, against the ids that their makers give and against Hugging Face's libraries."""

from pathlib import Path

import pytest
import tokenizers

from fimbeam.transforms.tokenizers.families import load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests import needs

CODE = Path(tokenizers.__file__).read_text() + "\tx = [\r\n    1,  22]  # größe für 尺寸，² 😀\n"
ROLES = ("fim_prefix", "fim_suffix", "fim_middle", "start", "end")


@pytest.mark.parametrize(
    ("name", "preset", "size", "ids"),
    [
        ("starcoder", "starcoder", 49152, [1, 3, 2, None, 0]),
        ("santacoder", "santacoder", 49157, [49153, 49155, 49154, None, 49152]),
        ("deepseek-coder", "deepseek", 32022, [32016, 32015, 32017, 32013, 32014]),
        ("codellama", "codellama", 32016, [32007, 32008, 32009, 1, 2]),
        ("qwen2.5", "qwen", 151665, [151659, 151661, 151660, None, 151643]),
    ],
)
def test_code_models(tmp_path, name, preset, size, ids):
    from transformers import AutoTokenizer

    tokenizer = load_tokenizer(folder := needs.shared_data("tokenizers", name))
    assert (tokenizer.preset.name, tokenizer.size, tokenizer.notes) == (preset, size, ())
    assert [tokenizer.roles.get(role) for role in ROLES] == ids
    assert tokenizer.engine.startswith("gigatoken") and tokenizer.has_seams
    if name == "qwen2.5":
        original = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    else:
        original = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    expected = original.encode(CODE, add_special_tokens=False).ids
    assert tokenizer.encode(CODE).tolist() == expected and tokenizer.decode(expected) == CODE

    controls = {*tokenizer.roles.values()}
    controls |= {index for index, token in original.get_added_tokens_decoder().items() if len(token.content) > 1}
    text = "".join(tokenizer.to_tokens(controls)).replace("▁<", " <")
    assert not controls & set(tokenizer.encode(text).tolist())

    save_tokenizer(tokenizer, TokenizerSettings(), tmp_path)
    saved = AutoTokenizer.from_pretrained(tmp_path)
    assert saved.encode(CODE, add_special_tokens=False) == expected
    assert [saved.bos_token_id, saved.eos_token_id] == ids[3:]


def test_code_llamas_sentencepiece_model():
    path = needs.shared_data("tokenizers", "codellama", "tokenizer.model")
    tokenizer, theirs = load_tokenizer(path), needs.module("sentencepiece").SentencePieceProcessor(model_file=str(path))
    assert tokenizer.encode(CODE).tolist() == theirs.encode(CODE)
    assert tokenizer.preset.name == "codellama"


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("openai-community/gpt2", {"start": None, "end": 50256}),
        ("FacebookAI/roberta-base", {"start": 0, "end": 2, "pad": 1, "mask": 50264}),
        ("google-bert/bert-base-uncased", {"start": None, "cls": 101, "sep": 102, "mask": 103, "unknown": 100}),
        ("google-t5/t5-small", {"start": None, "end": 1, "sentinel_0": 32099, "sentinel_99": 32000}),
    ],
)
def test_hub_models(name, roles):
    from huggingface_hub import hf_hub_download

    tokenizer = load_tokenizer(needs.hub_model(name))
    original = tokenizers.Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    assert {role: tokenizer.roles.get(role) for role in roles} == roles
    assert tokenizer.encode(CODE).tolist() == original.encode(CODE, add_special_tokens=False).ids
