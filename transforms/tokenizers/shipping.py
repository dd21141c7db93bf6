"""A tokenizer on its way to the workers: one work file, named by its content. Tasks hold only that path."""

import tempfile
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.families import load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings


@dataclass(frozen=True)
class Facts:
    """What the launcher and the manifest know of a tokenizer, without loading it."""

    family: str
    preset: str
    engine: str
    size: int
    padded_size: int
    roles: dict[str, int]
    pad_id: int
    loses: str


@dataclass(frozen=True)
class Shipment:
    facts: Facts
    notes: tuple[str, ...]
    files: dict[str, bytes]

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @staticmethod
    def read(path: str) -> "Shipment":
        return msgspec.msgpack.decode(storage.read(path), type=Shipment)


def ship(tokenizer: Tokenizer, settings: TokenizerSettings, notes: tuple[str, ...]) -> Shipment:
    facts = Facts(
        family=tokenizer.family,
        preset=tokenizer.preset.name,
        engine=tokenizer.engine,
        size=tokenizer.size,
        padded_size=settings.padded(tokenizer.size),
        roles=dict(sorted(tokenizer.roles.items())),
        pad_id=tokenizer.roles.get("pad", tokenizer.roles.get("end", 0)),
        loses=tokenizer.loses,
    )
    return Shipment(facts, notes, tokenizer_files(tokenizer, settings))


def tokenizer_files(tokenizer: Tokenizer, settings: TokenizerSettings) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as name:
        save_tokenizer(tokenizer, settings, folder := Path(name))
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


_loading = threading.Lock()


def shipped_tokenizer(path: str) -> Tokenizer:
    """Built on first use, once in each process."""
    with _loading:
        return _load(path)


@lru_cache(maxsize=1)
def _load(path: str) -> Tokenizer:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in Shipment.read(path).files.items():
            storage.write(storage.join(folder, name), data)
        return load_tokenizer(folder)
