import json

import numpy as np
import pytest

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

CODE = "if a:\r\n\tsalt('größe für', 12)\r\n    return  1 # 尺寸\n"
LOSSLESS = ["gpt2", "neox", "starcoder", "qwen", "deepseek", "codellama"]


def created(path, **settings):
    return BpeTokenizer.create(TokenizerSettings(name=str(path), **settings))


def spelt(tokenizer):
    return {role: tokenizer.tokens[index] for role, index in tokenizer.roles.items()}


@pytest.mark.parametrize("kind", LOSSLESS)
@pytest.mark.parametrize("text", [CODE, " x", "  ", ""])
def test_decoding_gives_the_text_back(toy, kind, text):
    tokenizer = toy(kind)
    for continuation in (False, True):
        ids = tokenizer.encode(text, continuation=continuation)
        assert ids.dtype == np.int32
        assert tokenizer.decode(ids, continuation=continuation) == text


@pytest.mark.parametrize("engine", ["auto", "reference"])
@pytest.mark.parametrize("kind", [*LOSSLESS, "unigram"])
def test_text_never_becomes_a_control_token(toy, library, kind, engine):
    tokenizer, raw = toy(kind, engine=engine), library(kind)
    added = [token.content for token in raw.get_added_tokens_decoder().values() if "<" in token.content]
    for spelling in {*added, *spelt(tokenizer).values()}:
        text = "a" + (spelling.replace("▁", " ") if kind == "codellama" else spelling)
        assert tokenizer.vocabulary[spelling] in raw.encode(text).ids
        ids = tokenizer.encode(text)
        assert tokenizer.vocabulary[spelling] not in ids
        assert tokenizer.decode(ids) == text


def test_a_control_token_is_not_found_as_a_whole_word_either(library, tmp_path):
    described = json.loads(library("gpt2").to_str())
    described["model"] |= {"ignore_merges": True}
    (path := tmp_path / "whole.json").write_text(json.dumps(described))
    tokenizer = created(path, roles={"mask": "as"})
    assert tokenizer.to_tokens(tokenizer.encode("as")) == ["a", "s"]


@pytest.mark.parametrize("engine", ["auto", "reference"])
def test_ordinary_added_tokens_keep_their_ids(toy, engine):
    neox, deepseek = toy("neox", engine=engine), toy("deepseek", engine=engine)
    assert neox.to_tokens(neox.encode("x      y")) == ["x", "    ", "  ", "y"]
    assert deepseek.to_tokens(deepseek.encode("für")) == ["f", "ü", "r"]


@pytest.mark.parametrize("kind", ["codellama", "metaspace", "spaced"])
def test_only_the_start_of_a_document_gets_a_space(toy, kind):
    tokenizer = toy(kind)
    head, tail = tokenizer.encode("total = pr"), tokenizer.encode("ice", continuation=True)
    assert tokenizer.to_tokens(head)[0][0] in "▁Ġ"
    assert tokenizer.to_tokens(tail) == ["i", "c", "e"]
    assert tokenizer.decode([*head, *tail]) == "total = price"


def test_control_ids_decode_as_their_spellings(toy):
    tokenizer = toy("codellama")
    ids = [tokenizer.role("start"), tokenizer.role("fim_prefix"), *tokenizer.encode("x", continuation=True)]
    assert tokenizer.decode(ids) == "<s>▁<PRE>x"
    with pytest.raises(RequestError, match="has no id -1"):
        tokenizer.decode([-1])


@pytest.mark.parametrize(
    ("kind", "loses"),
    [
        ("gpt2", ""),
        ("deepseek", ""),
        ("starcoder", "characters whose UTF-8 holds the byte 0xF1"),
        ("qwen", "text that is not in Unicode's NFC form is put in it"),
        ("codellama", "a literal ▁ (U+2581) becomes a space"),
        ("spaced", "a space that begins a document"),
        ("unigram", "whitespace; characters that its vocabulary lacks"),
    ],
)
def test_losses_are_declared(toy, kind, loses):
    tokenizer = toy(kind)
    assert tokenizer.loses == loses
    assert ["loses whitespace" in note for note in tokenizer.notes] == [True] * (kind == "unigram")


def test_saved_truncation_padding_and_dropout_are_switched_off(library, tmp_path):
    raw = library("gpt2")
    expected = raw.encode(CODE).ids
    raw.enable_truncation(8)
    raw.enable_padding(length=8)
    raw.model.dropout = 0.9
    raw.save(str(tmp_path / "tokenizer.json"))
    tokenizer = created(tmp_path, engine="reference")
    assert tokenizer.encode(CODE).tolist() == expected and len(tokenizer.encode("x")) == 1
    assert [note.split()[1] for note in tokenizer.notes] == ["truncation", "padding", "dropout"]


def test_the_preset_wins_over_a_chat_config(library, tmp_path):
    library("qwen").save(str(tmp_path / "tokenizer.json"))
    config = {"eos_token": {"content": "<|im_end|>"}, "bos_token": "<|endoftext|>", "pad_token": "<|endoftext|>"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert created(tmp_path).preset.name == "qwen"
    assert spelt(created(tmp_path))["end"] == "<|endoftext|>"
    assert spelt(created(tmp_path, preset="generic")) == {"end": "<|im_end|>", "pad": "<|endoftext|>"}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config | {"add_bos_token": True}))
    assert spelt(created(tmp_path, preset="generic"))["start"] == "<|endoftext|>"


def test_roles_without_a_config(toy):
    assert spelt(toy("gpt2")) == {"end": "<|endoftext|>"}
    assert spelt(toy("unigram")) == {"end": "</s>", "unknown": "<unk>", "sentinel_0": "<extra_id_0>"}
    assert spelt(toy("deepseek"))["fim_suffix"] == "<｜fim▁hole｜>"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"roles": {"fim_prefix": "<|fim_begin|>"}}, r"no entry <\|fim_begin\|> \(fim_prefix\).*--add-sentinels"),
        ({"preset": "qwen"}, "no entry .*fim_middle.*--add-sentinels"),
        ({"preset": "qwem"}, "Choose one of .*starcoder2"),
        ({"roles": {"end": "Ċ"}}, "text needs it"),
        ({"roles": {"end": ""}, "add_sentinels": True}, "cannot be the end token"),
    ],
)
def test_roles_that_do_not_fit_are_refused(toy, settings, message):
    with pytest.raises(RequestError, match=message):
        toy("deepseek", **settings)


def test_a_missing_role_names_the_setting(toy):
    with pytest.raises(RequestError, match=r"no mask token .*tokenizer\.roles\.mask"):
        toy("gpt2").role("mask")


def test_added_sentinels_follow_the_vocabulary_and_leave_it_alone(toy):
    plain = toy("neox")
    named = toy("neox", preset="stablecode", add_sentinels=True)
    assert [named.role(f"fim_{name}") - plain.size for name in ("prefix", "suffix", "middle")] == [0, 1, 2]
    extended = plain.extended({"mask": "<M>", "pad": "<|endoftext|>"})
    assert extended.roles == {"end": plain.role("end"), "pad": plain.role("end"), "mask": plain.size}
    assert extended.size == plain.size + 1 and "mask" not in plain.roles
    assert extended.encode(CODE + "<M>").tolist() == plain.encode(CODE + "<M>").tolist()


@pytest.mark.parametrize("kind", [*LOSSLESS, "unigram"])
def test_a_saved_folder_is_the_same_tokenizer(toy, tmp_path, kind):
    from transformers import AutoTokenizer

    tokenizer, settings = toy(kind).extended({"mask": "<M>", "pad": "<P>"}), TokenizerSettings()
    save_tokenizer(tokenizer, settings, first := tmp_path / "first")
    save_tokenizer(loaded := load_tokenizer(first), settings, second := tmp_path / "second")
    assert {path.name: path.read_bytes() for path in first.iterdir()} == {
        path.name: path.read_bytes() for path in second.iterdir()
    }
    assert (loaded.roles, loaded.preset, loaded.size) == (tokenizer.roles, tokenizer.preset, tokenizer.size)
    theirs = AutoTokenizer.from_pretrained(first)
    assert theirs.get_vocab() == tokenizer.vocabulary
    assert theirs.encode(CODE, add_special_tokens=False) == loaded.encode(CODE).tolist()
    assert theirs.encode("") == [index for role, index in tokenizer.roles.items() if role == "start"]
    roles = [tokenizer.roles.get(role) for role in ("start", "end", "pad")]
    assert [theirs.bos_token_id, theirs.eos_token_id, theirs.pad_token_id] == roles


def test_a_saved_folder_that_another_tool_changed(toy, library, tmp_path):
    save_tokenizer(toy("gpt2"), TokenizerSettings(), tmp_path)
    (changed := library("gpt2")).add_special_tokens(["<|new|>"])
    changed.save(str(tmp_path / "tokenizer.json"))
    assert changed.token_to_id("<|new|>") not in load_tokenizer(tmp_path).encode("<|new|>")
    library("codellama").save(str(tmp_path / "tokenizer.json"))
    with pytest.raises(RequestError, match="different ids"):
        load_tokenizer(tmp_path)


def test_settings_apply_on_top_of_a_saved_folder(toy, tmp_path):
    saved = TokenizerSettings(dropout=0.5, engine="reference", pad_multiple=64)
    save_tokenizer(toy("qwen"), saved, tmp_path)
    tokenizer, settings = create_tokenizer(TokenizerSettings(name=str(tmp_path), roles={"end": "<|im_end|>"}))
    assert spelt(tokenizer)["end"] == "<|im_end|>" and tokenizer.preset.name == "qwen"
    assert (settings.dropout, settings.engine, settings.pad_multiple) == (0, "auto", 64)
    assert load_tokenizer(tmp_path).engine.startswith("tokenizers")


@pytest.mark.parametrize("kind", LOSSLESS)
def test_dropout_follows_the_seed_and_keeps_the_text(toy, kind):
    tokenizer, text = toy(kind, dropout=0.3), CODE * 20
    plain, first, again, other = (tokenizer.encode(text, seed=seed).tolist() for seed in (None, 1, 1, 2))
    assert plain == toy(kind).encode(text, seed=1).tolist()
    assert first == again != other and len(first) > len(plain)
    assert tokenizer.decode(first) == text
    assert toy(kind, dropout=1e-12).encode(text, seed=1).tolist() == plain
    lossy = text + "▁e\u0301\U00040000" + text
    ids, ends = tokenizer.encode_with_ends(lossy, seed=1)
    assert ids.tolist() == tokenizer.encode(lossy, seed=1).tolist()
    assert ends.tolist() == sorted(ends) and ends[-1] == len(lossy.encode())


def test_dropout_skips_merges_at_its_rate(toy):
    assert len(toy("gpt2", dropout=1.0).encode("salt", seed=0)) == 4
    assert len(toy("gpt2", dropout=0.25).encode("as\n" * 4000, seed=0)) == pytest.approx(9000, abs=90)
    with pytest.raises(RequestError, match="dropout needs"):
        toy("unigram", dropout=0.1)
