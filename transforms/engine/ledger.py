"""What one Beam job hands to the next: the slices that it left, in a few files, and its tally."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import msgspec

from fimbeam.transforms import storage
from fimbeam.transforms.engine.slices import Slice
from fimbeam.transforms.engine.tally import Tally
from fimbeam.transforms.engine.task import store

PAGES = 64


@dataclass(frozen=True)
class Ledger:
    pages: list[str] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)


def write_page(work: str, slices: Iterable[Slice]) -> str:
    return store(work, msgspec.json.encode(sorted(slices)))


def read_page(path: str) -> list[Slice]:
    return msgspec.json.decode(storage.read(path), type=list[Slice])


def write_ledger(path: str, tally: Tally) -> None:
    samples = {name: values for name, values in tally.samples.items() if name != "pages"}
    storage.write(path, msgspec.json.encode(Ledger(tally.samples.get("pages", []), replace(tally, samples=samples))))


def read_ledger(path: str) -> Ledger:
    return msgspec.json.decode(storage.read(path), type=Ledger)
