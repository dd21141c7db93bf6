"""A tokenizer on its way to the workers: one work file, named by its content. Stages hold only a reference to it."""

import tempfile
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.dataset.manifest import TokenizerFacts
from fimbeam.transforms.engine import Blob
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.families import load_tokenizer, save_tokenizer
from fimbeam.transforms.tokenizers.hub import hub_model
from fimbeam.transforms.tokenizers.settings import TokenizerSettings


@dataclass(frozen=True)
class Shipment:
    facts: TokenizerFacts
    notes: tuple[str, ...]
    files: dict[str, bytes]
    commit: str = ""
    """The hub's, if it came from there. A model gets new commits while its tokenizer stays the same."""
    warnings: tuple[str, ...] = ()

    @property
    def published_facts(self) -> TokenizerFacts:
        return {**self.facts, "commit": self.commit} if self.commit else self.facts

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @staticmethod
    def read(packed: Blob) -> "Shipment":
        return msgspec.msgpack.decode(packed.read(), type=Shipment)


def ship(
    tokenizer: Tokenizer, settings: TokenizerSettings, notes: tuple[str, ...], warnings: tuple[str, ...] = ()
) -> Shipment:
    facts = TokenizerFacts(
        family=tokenizer.family,
        preset=tokenizer.preset.name,
        engine=tokenizer.engine,
        size=tokenizer.size,
        padded_size=settings.padded(tokenizer.size),
        roles=dict(sorted(tokenizer.roles.items())),
        pad_id=tokenizer.pad_id,
        loses=tokenizer.loses,
    )
    model = hub_model(settings.name)
    files = tokenizer_files(tokenizer, settings)
    return Shipment(facts, notes, files, model.revision if model else "", (*tokenizer.warnings, *warnings))


def tokenizer_files(tokenizer: Tokenizer, settings: TokenizerSettings) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as name:
        save_tokenizer(tokenizer, settings, folder := Path(name))
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


_loading = threading.Lock()


def shipped_tokenizer(packed: Blob) -> Tokenizer:
    """Built on first use, once in each process."""
    with _loading:
        return _load(packed)


@lru_cache(maxsize=1)
def _load(packed: Blob) -> Tokenizer:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in Shipment.read(packed).files.items():
            storage.write(storage.join(folder, name), data)
        return load_tokenizer(folder)
