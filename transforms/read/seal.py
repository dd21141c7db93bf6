"""Names can hold secrets, and workers need the true ones to open the files. So listings are stored encrypted."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

import msgspec
import xxhash
from cryptography.fernet import Fernet

from fimbeam.transforms.engine import Output, Slice

T = TypeVar("T")


@dataclass(frozen=True)
class Seal:
    key: bytes = field(default_factory=Fernet.generate_key, repr=False)
    """It travels with the job's graph, is in no work file, and ends with the run."""

    def store(self, value: object, output: Output, size: int = 0, named_by: object = None) -> Slice:
        """The slice is named by its plain content, so that the next run finds the work that was done on it.

        `named_by` is that content without credentials, which may be renewed, and could be guessed from a name.
        """
        data = msgspec.json.encode(value)
        stored = output.store_bytes(Fernet(self.key).encrypt(data), size)
        return replace(stored, digest=xxhash.xxh3_128_hexdigest(msgspec.json.encode(named_by) if named_by else data))

    def open(self, stored: Slice, kind: type[T]) -> T:
        return msgspec.json.decode(Fernet(self.key).decrypt(stored.read()), type=kind)
