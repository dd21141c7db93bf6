"""Small tokenizers with the pipelines of real ones, made with the `tokenizers` library alone."""

import json
import random
import re
import string
from functools import cache

import pytest
import tokenizers
from tokenizers import AddedToken, Regex, decoders, models, normalizers, pre_tokenizers

from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

QWEN = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
DEEPSEEK = ["[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", "[一-龥ࠀ-一가-퟿]+"]


def every_pair(symbols, common):
    """With a merge for each pair of common symbols, a word that ends in the wrong place shows in the ids."""
    merges = [(left, right) for left in common for right in common]
    random.Random(0).shuffle(merges)
    return {piece: index for index, piece in enumerate([*symbols, *map("".join, merges)])}, merges


def byte_level(splitters, *, own_regex=True, lacks="", spaced=False):
    speller = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    common = sorted(set(speller.pre_tokenize_str(" \t\n\r\xa0\u300019asSlt'_.(=<é中가。—²٣😀ſ\U000323b0")[0][0]))
    symbols = [symbol for symbol in sorted(speller.alphabet()) if symbol not in lacks]
    tokenizer = tokenizers.Tokenizer(models.BPE(*every_pair(symbols, common)))
    last = pre_tokenizers.ByteLevel(add_prefix_space=spaced, use_regex=own_regex)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*splitters, last]) if splitters else last
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def sentencepiece():
    letters = ["▁", *string.ascii_letters, *string.punctuation]
    vocab, merges = every_pair(
        ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *letters], "▁aslt("
    )
    for word in ("PRE", "SUF", "MID", "EOT"):
        piece = "▁"
        for letter in f"<{word}>":
            if piece + letter not in vocab:
                vocab[piece + letter] = len(vocab)
                merges.append((piece, letter))
            piece += letter
    tokenizer = tokenizers.Tokenizer(models.BPE(vocab, merges, unk_token="<unk>", byte_fallback=True))
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>"])
    return tokenizer


@cache
def toy_json(kind):
    digits = pre_tokenizers.Digits(individual_digits=True)
    match kind:
        case "gpt2" | "spaced" | "neox":
            tokenizer = byte_level([], spaced=kind == "spaced")
            tokenizer.add_special_tokens(["<|endoftext|>"])
            tokenizer.add_tokens(["    ", "  "] * (kind == "neox"))
        case "starcoder":
            tokenizer = byte_level([digits], lacks="ñ")
            tokenizer.add_special_tokens(["<|endoftext|>", "<fim_prefix>", "<fim_middle>", "<fim_suffix>"])
        case "qwen":
            tokenizer = byte_level([pre_tokenizers.Split(Regex(QWEN), "isolated")], own_regex=False)
            tokenizer.normalizer = normalizers.NFC()
            tokenizer.add_special_tokens(["<|endoftext|>", "<|im_end|>"])
            tokenizer.add_tokens(["<tool_call>", "<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>"])
        case "deepseek":
            splits = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in DEEPSEEK]
            tokenizer = byte_level([*splits, digits], own_regex=False, lacks="üö")
            tokenizer.add_tokens(["ü", "ö"])
            tokenizer.add_special_tokens(["<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>"])
            tokenizer.add_tokens([AddedToken(f"<｜fim▁{name}｜>") for name in ("hole", "begin", "end")] + ["<|EOT|>"])
        case "codellama":
            tokenizer = sentencepiece()
            tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        case "metaspace":
            tokenizer = sentencepiece()
            tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
        case "unigram":
            pieces = [("<unk>", 0), ("</s>", 0), ("<extra_id_0>", 0), *((it, -5) for it in "▁" + string.printable[:94])]
            tokenizer = tokenizers.Tokenizer(models.Unigram(pieces, 0))
            tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
            )
            tokenizer.decoder = decoders.Metaspace()
            tokenizer.add_special_tokens(["<unk>", "</s>", "<extra_id_0>"])
    return tokenizer.to_str()


def with_seams(text):
    """Without the pieces in which a space follows a letter or a digit, which real vocabularies lack."""
    definition, spans = json.loads(text), re.compile("[0-9A-Za-z][Ġ▁]").search
    model = definition["model"]
    model["merges"] = [pair for pair in model["merges"] if not spans("".join(pair))]
    model["vocab"] = {f"unused{index}" if spans(piece) else piece: index for piece, index in model["vocab"].items()}
    return json.dumps(definition)


@pytest.fixture(scope="session")
def library():
    """The toy as the library runs it."""
    return lambda kind: tokenizers.Tokenizer.from_str(toy_json(kind))


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toys")

    def create(kind, seams=False, **settings):
        (path := folder / f"{kind}.json").write_text(with_seams(toy_json(kind)) if seams else toy_json(kind))
        return BpeTokenizer.create(TokenizerSettings(name=str(path), **settings))

    return create
