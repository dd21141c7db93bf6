"""Reads a Hugging Face tokenizer from a hub name, a folder or a file."""

import codecs
import re
from pathlib import Path
from typing import Any

import msgspec

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenize.bpe.definition import Added, Definition, Step, steps

Config = dict[str, Any]
"""`tokenizer_config.json`, with what `special_tokens_map.json` adds."""

_CONFIGS = ("special_tokens_map.json", "tokenizer_config.json")
_PIECE_MODELS = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model")
_QWEN_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

DIGITS = {"type": "Digits", "individual_digits": True}


def byte_level(use_regex: bool = True, add_prefix_space: bool = False) -> Step:
    return {"type": "ByteLevel", "add_prefix_space": add_prefix_space, "trim_offsets": True, "use_regex": use_regex}


def read_tokenizer(name: str) -> tuple[Definition, Config]:
    if not name:
        raise RequestError("No tokenizer is named. Give --tokenizer a hub name, a folder or a file.")
    path = Path(name).expanduser()
    try:
        definition, config = _read_path(path) if path.exists() else _read_hub(name)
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


def _read_path(path: Path) -> tuple[Definition, Config]:
    if path.is_dir():
        found = (path / name for name in ("tokenizer.json", "vocab.json", *_PIECE_MODELS, "vocab.txt"))
        file = next(filter(Path.is_file, found), None)
        if file is None:
            raise FileNotFoundError("the folder holds no tokenizer")
        path = file
    folder = path.parent
    config: Config = {}
    for name in _CONFIGS:
        if (folder / name).is_file():
            config |= msgspec.json.decode(_read(folder / name), type=Config)
    if path.name.lower() in ("vocab.json", "merges.txt"):
        return _from_merges(folder, config), config
    if path.name.lower() == "vocab.txt":
        raise RequestError(f"{path} is a WordPiece vocabulary. Use it with --set tokenizer.family=wordpiece.")
    if ".model" in path.name.lower():
        from fimbeam.transforms.tokenize.bpe.pieces import from_sentencepiece

        definition, named = from_sentencepiece(path.read_bytes())
        return definition, named | config
    return Definition.parse(_read(path)), config


def _read(path: Path) -> bytes:
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def _read_hub(name: str) -> tuple[Definition, Config]:
    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*(?<!\.json)(?<!\.model)", name):
        raise RequestError(f"There is no tokenizer at {name}. Check the path.")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file))
        except (RemoteEntryNotFoundError, FileNotFoundError):
            return None
        except Exception as error:
            raise RequestError(
                f"{name} is not a file or folder, and the hub did not give it ({type(error).__name__}). "
                "Check the name; a gated or private model needs HF_TOKEN."
            ) from None

    found = next(filter(None, map(fetch, ("tokenizer.json", "vocab.json", *_PIECE_MODELS, "vocab.txt"))), None)
    if found is None:
        raise RequestError(
            f"{name} is not a file or folder, and the hub gave no tokenizer for it. Check the name and the connection."
        )
    fetch("tokenizer_config.json")
    if found.name == "vocab.json":
        fetch("merges.txt")
    return _read_path(found)


def _configured_tokens(config: Config) -> list[Added]:
    listed = sorted((int(index), token) for index, token in config.get("added_tokens_decoder", {}).items())
    return [msgspec.convert(token | {"id": index}, Added) for index, token in listed]


def _from_merges(folder: Path, config: Config) -> Definition:
    """The files do not say how text is split, so the class that the config names does: GPT-2's if there is none."""
    kind = config.get("tokenizer_class", "GPT2Tokenizer").removesuffix("Fast")
    spaced = bool(config.get("add_prefix_space"))
    normalizer, pre_tokenizer = None, byte_level(add_prefix_space=spaced)
    if kind == "Qwen2Tokenizer":
        words = {"type": "Split", "pattern": {"Regex": _QWEN_WORDS}, "behavior": "Isolated", "invert": False}
        normalizer = {"type": "NFC"}
        pre_tokenizer = {"type": "Sequence", "pretokenizers": [words, byte_level(False, spaced)]}
    elif kind == "PreTrainedTokenizer":
        raise FileNotFoundError("its config needs the tokenizer.json that was saved with it")
    elif kind != "GPT2Tokenizer":
        from transformers import AutoTokenizer

        return Definition.parse(
            AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer.to_str()
        )
    lines = (folder / "merges.txt").read_text(encoding="utf-8-sig").split("\n")
    merges = [line for line in lines if line and not line.startswith("#version")]
    if any(line.count(" ") != 1 for line in merges):
        raise ValueError("merges.txt has a line that is not two pieces with a space between them")
    vocab = msgspec.json.decode(_read(folder / "vocab.json"), type=dict[str, int])
    empty = Definition(normalizer=normalizer, pre_tokenizer=pre_tokenizer, decoder=byte_level(), model={})
    return empty.with_options(type="BPE", vocab=vocab, merges=merges)
