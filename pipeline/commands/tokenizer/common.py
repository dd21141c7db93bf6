"""The tokenizer and the files that a command names."""

import sys
from dataclasses import replace

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError, printable
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.families import create_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings


def named_tokenizer(settings: TokenizerSettings, name: str | None) -> tuple[Tokenizer, TokenizerSettings]:
    name = name or settings.name
    if not name:
        raise RequestError("Name a tokenizer with --tokenizer: a hub name, a folder or a file.")
    tokenizer, settings = create_tokenizer(replace(settings, name=name))
    for note in (*tokenizer.notes, *tokenizer.warnings):
        warn(f"{name}: {note}")
    return tokenizer, settings


def file_count(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"


def warn(message: str) -> None:
    print(f"fimbeam: {printable(message)}", file=sys.stderr)


def read_file(name: str, limit: int = -1) -> bytes:
    try:
        return sys.stdin.buffer.read(limit) if name == "-" else storage.read(name, 0, limit)
    except OSError as error:
        raise RequestError(f"Cannot read {name}: {error.strerror or error}. Name a file.") from None
