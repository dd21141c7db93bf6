"""Whether a `.json` file is a data set's shard or a source file. Only its content can tell."""

import heapq
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, NamedTuple

from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.read import jsonl
from fimbeam.transforms.read.columns import Columns
from fimbeam.transforms.read.containers import Damage, open_stream
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File, Source
from fimbeam.transforms.syntax.languages import language_of

_SAMPLED_FILES = 16
_SAMPLED_RECORDS = 50
_SAMPLED_BYTES = 64 * KIB
_STRING = re.compile(rb'"(?>[^"\\]++|\\.)*+"?')
_KEY_OF_LINES = re.compile(rb'"(\w++)"\s*+:\s*+"(?>[^"\\]++|\\[^n])*+\\n')


class Verdict(NamedTuple):
    content: Literal["records", "doubtful", "ordinary", "broken"]
    doubt: str = ""
    """The message for the user."""


def is_json(path: str) -> bool:
    return path.lower().endswith(".json")


def json_shards(files: Sequence[File], settings: ReadSettings, beside_others: bool) -> list[File]:
    """The shards among the `.json` files of a folder that has no source code. The rest is metadata."""
    largest = (judge(file, settings) for file in heapq.nlargest(_SAMPLED_FILES, files, key=lambda file: file.size))
    if not any(verdict.content in ("records", "doubtful") for verdict in largest):
        return list(files) if settings.kind == "dataset" and not beside_others else []
    verdicts = [judge(file, settings) for file in files]
    if settings.kind == "auto" and not beside_others and (doubt := max(verdict.doubt for verdict in verdicts)):
        raise RequestError(doubt)
    # A shard that is broken must not pass for metadata.
    wanted = ("records",) if beside_others else ("records", "doubtful", "broken")
    return [file for file, verdict in zip(files, verdicts, strict=True) if verdict.content in wanted]


def judge(file: File, settings: ReadSettings) -> Verdict:
    try:
        return Verdict("ordinary") if file.fault else _judged(file, settings)
    except OSError as error:
        raise JobError(f"Cannot read {os.fsdecode(file.location)}: {error.strerror or error}.") from None


def _judged(file: File, settings: ReadSettings) -> Verdict:
    """Ordinary JSON has keys such as `code` and `text` too, so most of the rows must also look like source code."""
    source = Source(kind="jsonl", input=0, size=file.size, files=(file,))
    values: list[Any] = []
    heads: list[bytes] = []
    has_lines = is_sound = False
    with suppress(Damage):
        has_lines = jsonl.has_lines(source, settings)
        for _, record in islice(jsonl.records(source, settings), _SAMPLED_RECORDS):
            heads.append(record[:_SAMPLED_BYTES])
            with suppress(ValueError, RecursionError):
                values.append(json.loads(record.decode(errors="replace"), strict=False))
        is_sound = not has_lines
    rows = [value for value in values if isinstance(value, dict)]
    files = [Columns(tuple(row), settings).path_and_text(row) for row in rows]
    is_json_lines = has_lines and len(rows) > 1
    has_text = any(text for _, text in files)
    if (has_text and (is_json_lines or settings.text_column)) or _most([_is_code(*it) for it in files]):
        return Verdict("records")
    if _most([" " in text for _, text in files]):
        return _doubtful(file, "has a column for text, but most rows have one line in it, and name no source file.")
    if is_json_lines or _is_mostly_lines_of_text(heads):
        complaint = Columns(tuple(rows[0]), settings).complaint(rows[0]) if rows else ""
        return _doubtful(file, complaint or "holds text of many lines, but not as a string in a named column.")
    if is_sound:
        return Verdict("ordinary")
    if _seems_to_have_text(source, settings):
        return _doubtful(file, "is not valid JSON, but seems to have a column of text. Mend it if so.")
    return Verdict("broken")


def _doubtful(file: File, cause: str) -> Verdict:
    return Verdict(
        "doubtful",
        f"{os.fsdecode(file.location)} may be a data set or a source file. It {cause} "
        'Set read.kind = "dataset" to read its records as rows, or "source" to read it as one file.',
    )


def _most(flags: list[bool]) -> bool:
    return any(flags) and 2 * sum(flags) >= len(flags)


def _is_code(path: str, text: str) -> bool:
    # A site's menu has a few words for each page, and a linter's report a code for each file.
    return "\n" in text or (" " in text and language_of(path) not in ("", "html", "markdown"))


def _is_mostly_lines_of_text(heads: list[bytes]) -> bool:
    texts = (string for head in heads for string in _STRING.findall(head) if rb"\n" in string)
    return 3 * sum(map(len, texts)) > sum(map(len, heads))


def _seems_to_have_text(source: Source, settings: ReadSettings) -> bool:
    keys = []
    with suppress(Damage), open_stream(source.location) as stream:
        keys = _KEY_OF_LINES.findall(stream.read(_SAMPLED_BYTES))
    return "text" in Columns(tuple(map(bytes.decode, keys)), settings).keys
