import json
from pathlib import Path

import pytest

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.families import load_tokenizer, save_tokenizer, train_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from tests import needs

CODE = Path(__file__).read_text()
TEXT = "table = [\n        1, 22]\n  größe = 'für'\n"


@pytest.fixture
def saved(tmp_path):
    settings = TokenizerSettings(vocab_size=800)
    save_tokenizer(tokenizer := train_tokenizer([CODE], settings), settings, tmp_path)
    return tokenizer


def keep(folder, *names):
    for path in folder.iterdir():
        if path.name not in names:
            path.unlink()


@pytest.mark.parametrize("name", ["tokenizer.json", "vocab.json", "merges.txt"])
def test_any_file_of_a_saved_folder_loads_it(saved, tmp_path, name):
    loaded = load_tokenizer(tmp_path / name)
    assert (loaded.encode(TEXT).tolist(), loaded.roles, loaded.notes) == (saved.encode(TEXT).tolist(), saved.roles, ())


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.removeprefix(b"#version: 0.2\n").replace(b"\n", b" \n\n"),
    ],
)
def test_a_vocabulary_and_its_merges_are_enough(saved, tmp_path, resave):
    keep(tmp_path, "vocab.json", "merges.txt")
    for path in tmp_path.iterdir():
        path.write_bytes(resave(path.read_bytes()))
    loaded = load_tokenizer(tmp_path)
    assert (loaded.encode(TEXT).tolist(), loaded.roles) == (saved.encode(TEXT).tolist(), saved.roles)
    assert "each digit alone" in loaded.notes[0]


@pytest.mark.parametrize("kind", ["GPT2Tokenizer", "Qwen2Tokenizer", "RobertaTokenizer"])
def test_the_config_names_the_way_of_splitting(toy, tmp_path, kind):
    from transformers import AutoTokenizer

    (plain := toy("gpt2")).save(tmp_path)
    keep(tmp_path, "vocab.json", "merges.txt")
    added = {str(plain.size - 1): {"content": "<|endoftext|>", "special": True}}
    (tmp_path / "tokenizer_config.json").write_text(
        json.dumps({"tokenizer_class": kind, "added_tokens_decoder": added})
    )
    loaded, text = load_tokenizer(tmp_path), "a(salt'S 119\n\n  e\u0301"
    assert loaded.encode(text).tolist() == AutoTokenizer.from_pretrained(tmp_path).encode(
        text, add_special_tokens=False
    )
    assert loaded.role("end") == plain.size - 1


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("tokenizer.json", b"", "Cannot read"),
        ("tokenizer.json", b'{"model": {}}', "Cannot read"),
        ("tokenizer.json", b'{"model": {"type": "Odd", "vocab": {"a": 0}}}', "can load"),
        ("tokenizer.json", b'{"model": {"vocab": {"a": 0}, "merges": []}, "normalizer": {}}', "Cannot read"),
        ("tokenizer.json", b'{"model": {"vocab": {"a": 0}, "merges": ["a b"]}}', "lacks a piece of the merge 'a' 'b'"),
        ("tokenizer.json", b'{"model": {"vocab": {"a": 99999999999}, "merges": []}}', "Cannot read"),
        ("tokenizer.json", b"version https://git-lfs.github.com/spec/v1\n", "Cannot read"),
        ("vocab.json", b"{}", "merges.txt"),
        ("vocab.txt", b"[PAD]\n", "family=wordpiece"),
        ("tokenizer.model", b"not a model", "SentencePiece model"),
        ("notes.md", b"", "holds no tokenizer"),
    ],
)
def test_a_damaged_tokenizer_is_refused(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(RequestError, match=message):
        load_tokenizer(tmp_path)


@pytest.mark.parametrize("name", ["./absent", "a/b/c", "absent/tokenizer.json"])
def test_a_wrong_path_is_not_taken_to_the_hub(name):
    with pytest.raises(RequestError, match="There is no tokenizer at"):
        load_tokenizer(name)


@pytest.mark.parametrize(
    "options",
    [
        {
            "model_type": "bpe",
            "byte_fallback": True,
            "normalization_rule_name": "identity",
            "remove_extra_whitespaces": False,
        },
        {"model_type": "bpe", "user_defined_symbols": ["def", "##"]},
        {"model_type": "unigram"},
    ],
)
def test_a_sentencepiece_model_gives_its_own_ids(tmp_path, options):
    sentencepiece = needs.module("sentencepiece")
    lines = [line for line in CODE.split("\n") if line.strip()]
    if "user_defined_symbols" in options:
        # Hugging Face's format cannot put the implicit space before such a symbol.
        lines = [f"x {line}" for line in lines]
    with (path := tmp_path / "code.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=file,
            vocab_size=450,
            hard_vocab_limit=False,
            minloglevel=2,
            **options,
        )
    ours, theirs = load_tokenizer(path), sentencepiece.SentencePieceProcessor(model_file=str(path))
    assert [ours.encode(line).tolist() for line in lines] == theirs.encode(lines)
    assert ours.roles == {"end": theirs.eos_id(), "unknown": theirs.unk_id()}
