"""Reads a Hugging Face tokenizer from a folder or a file."""

import codecs
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.bpe.definition import Added, Definition, steps
from fimbeam.transforms.tokenizers.bpe.splitting import DIGITS, byte_level, byte_level_bpe, isolating
from fimbeam.transforms.tokenizers.files import CONFIGS, VOCABULARIES, check_format

Config = dict[str, Any]
"""`tokenizer_config.json`, with what `special_tokens_map.json` adds."""

NOTES = "fimbeam_notes"
"""The key of a config under which reading leaves what the user should be told."""

_QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

# Where transformers is imported, it would say that PyTorch is missing.
os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")


def read_tokenizer(name: str) -> tuple[Definition, Config]:
    if not name:
        raise RequestError("No tokenizer is named. Give --tokenizer a hub name, a folder or a file.")
    if not os.path.exists(os.path.expanduser(name)):
        raise RequestError(f"There is no tokenizer at {name}. Check the path.")
    try:
        if not (path := find_file(name, VOCABULARIES)):
            raise FileNotFoundError("the folder holds no tokenizer")
        definition, config = _read_file(path)
        for step in (definition.normalizer, definition.pre_tokenizer, definition.post_processor, definition.decoder):
            steps(step)
        definition.check()
        return definition.with_added([*definition.added_tokens, *_configured_tokens(config)]), config
    except RequestError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise RequestError(
            f"Cannot read the tokenizer {name}: {error}. Give a tokenizer.json, a vocab.json with merges.txt, "
            "a SentencePiece model, or the folder that holds one."
        ) from None


def find_file(name: str, candidates: Iterable[str]) -> Path | None:
    """The file itself, or the first candidate in the folder. `read_tokenizer` explains a failure."""
    path = Path(name).expanduser()
    found = next(filter(Path.is_file, [path, *map(path.joinpath, candidates)]), None) if name else None
    if found:
        check_format(found.name, name)
    return found


def _read_file(path: Path) -> tuple[Definition, Config]:
    name = path.name.lower()
    # A config beside a file of another name may well describe another tokenizer.
    config = _read_config(path.parent) if name in (*VOCABULARIES, "merges.txt") else {}
    if name in ("vocab.json", "merges.txt"):
        return _from_merges(path.parent, config)
    if name == "vocab.txt":
        raise RequestError(f"{path} is a WordPiece vocabulary. Use it with --set tokenizer.family=wordpiece.")
    if ".model" in name and not name.endswith(".json"):
        from fimbeam.transforms.tokenizers.bpe.pieces import from_sentencepiece

        definition, named = from_sentencepiece(path.read_bytes())
        return definition, named | config
    return Definition.parse(_read(path)), config


def _read_config(folder: Path) -> Config:
    older, named, config = (
        msgspec.json.decode(_read(path), type=Config) if path.is_file() else {}
        for path in map(folder.joinpath, CONFIGS)
    )
    return {"added_tokens_decoder": {index: {"content": token} for token, index in older.items()}} | named | config


def _read(path: Path) -> bytes:
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def _configured_tokens(config: Config) -> list[Added]:
    listed = sorted((int(index), token) for index, token in config.get("added_tokens_decoder", {}).items())
    return [msgspec.convert(token | {"id": index}, Added) for index, token in listed]


def _from_merges(folder: Path, config: Config) -> tuple[Definition, Config]:
    lines = (folder / "merges.txt").read_text(encoding="utf-8-sig").split("\n")
    merges = [line for line in (line.strip(" \t") for line in lines) if line and not line.startswith("#version")]
    if any(line.count(" ") != 1 for line in merges):
        raise ValueError("merges.txt has a line that is not two pieces with a space between them")
    vocab = msgspec.json.decode(_read(folder / "vocab.json"), type=dict[str, int])
    kind = config.get("tokenizer_class", "").removesuffix("Fast")
    spaced = bool(config.get("add_prefix_space"))
    # The two files do not say how text is split into words.
    if (folder / "tokenizer.json").is_file():
        pipeline = Definition.parse(_read(folder / "tokenizer.json"))
    elif kind == "Qwen2Tokenizer":
        pipeline = byte_level_bpe([isolating(_QWEN_WORDS), byte_level(False, spaced)], {"type": "NFC"})
    elif kind in ("", "GPT2Tokenizer", "PreTrainedTokenizer"):
        digits = bool(merges) and not re.search("[0-9]", "".join(merges))
        words = byte_level(add_prefix_space=spaced)
        pipeline = byte_level_bpe([DIGITS, words] if digits else [words])
        if digits or kind != "GPT2Tokenizer":
            assumed = "GPT-2's way, with each digit alone, since no merge holds one" if digits else "GPT-2's way"
            note = f"vocab.json and merges.txt do not say how text is split into words. Assumed: {assumed}."
            config = config | {NOTES: [note]}
    else:
        from transformers import AutoTokenizer

        loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        pipeline = Definition.parse(loaded.backend_tokenizer.to_str())
    return pipeline.with_options(vocab=vocab, merges=merges), config
