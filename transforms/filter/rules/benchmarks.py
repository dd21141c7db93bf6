"""Decontamination: finds benchmark tasks and solutions in documents."""

import string
from functools import lru_cache

import msgspec
from ahocorasick_rs import BytesAhoCorasick

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.engine.files import Blob
from fimbeam.transforms.filter.rules.settings import DecontaminateSettings

_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
# Besides whitespace, what formatters add, remove and swap.
_LAYOUT = string.whitespace.encode() + b"(),;\\'\"#"


def compile_benchmarks(settings: DecontaminateSettings) -> bytes:
    """What workers need of the benchmarks: each text in normal form, with its task's name. Empty if none."""
    if not settings.files:
        return b""
    from fimbeam.transforms.filter.rules.benchmark_files import read_tasks

    names: dict[bytes, str] = {}
    unseen = {column.lower() for column in settings.columns}
    for path in settings.files:
        tasks = list(read_tasks(path, settings.columns))
        unseen -= {column for _, column, _ in tasks}
        texts = [(name, _normal(text)) for name, _, text in tasks if len("".join(text.split())) >= settings.min_length]
        if not texts:
            raise RequestError(
                f"Every text in the benchmark {path} is shorter than decontaminate.min_length. Lower it."
            )
        # A text that is nearly all layout would be found anywhere.
        for name, text in texts:
            if 2 * len(text) >= settings.min_length:
                names[text] = min(name, names.get(text, name))
    if unseen:
        raise RequestError(f"No benchmark has the column {min(unseen)!r}. Correct decontaminate.columns.")
    return msgspec.msgpack.encode(sorted(names.items()))


class Benchmarks:
    def __init__(self, packed: bytes) -> None:
        self._tasks = msgspec.msgpack.decode(packed, type=list[tuple[bytes, str]])
        self._matcher = BytesAhoCorasick([text for text, _ in self._tasks])

    def check(self, document: Document) -> None:
        """Raises a `Rejection` that names the first task found."""
        if self._tasks and (found := self._matcher.find_matches_as_indexes(_normal(document.text))):
            raise Rejection("contaminated", self._tasks[found[0][0]][1])


def decontaminate(document: Document, compiled: Blob) -> None:
    _load(compiled).check(document)


@lru_cache(maxsize=1)
def _load(compiled: Blob) -> Benchmarks:
    return Benchmarks(compiled.read())


def _normal(text: str) -> bytes:
    data = text.replace("\xa0", "").encode(errors="replace")
    if b"\\" in data:
        # A copy inside a string or a JSON file spells its whitespace out.
        data = data.replace(b"\\n", b"").replace(b"\\t", b"").replace(b"\\r", b"")
    return data.translate(_LOWER, _LAYOUT)
