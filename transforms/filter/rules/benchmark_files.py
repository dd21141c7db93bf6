"""Reads the tasks of a benchmark: the name of each, and the texts that give it away."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError, printable

Row = dict[str, Any]

# HumanEval; MBPP; MBPP's sanitized part.
_LAYOUTS = (("prompt", "canonical_solution"), ("text", "code"), ("prompt", "code"))
_NAME_COLUMNS = ("task_id", "id", "problem_id", "question_id", "name")
_DOCSTRING = re.compile(r"(\"\"\"|''')(.*?)\1", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<raw>\b[rR](?=["']))|"[^"\n]*"|'[^'\n]*'|(?P<comment>#.*)|(?P<float>(?<![\w.])(?:\d+\.(?!\w)|\.\d+))"""
)
# What tools rewrite in Python besides layout: formatters spell `1.` as `1.0`, and `ast.unparse` does all three.
_REWRITES = ((), ("float",), ("comment",), ("comment", "float"), ("comment", "float", "raw"))


def read_tasks(path: str, columns: tuple[str, ...]) -> Iterator[tuple[str, str, str]]:
    """For each text: its task's name, its column, and the text."""
    rows = [{key.lower(): value for key, value in row.items()} for row in _rows(path)]
    present = {key for row in rows for key in row}
    known = next((layout for layout in _LAYOUTS if present.issuperset(layout)), ())
    chosen = sorted(present.intersection([*known, *map(str.lower, columns)]))
    if not chosen:
        raise RequestError(
            f"The benchmark {path} is not HumanEval or MBPP. Set decontaminate.columns to those of its columns that "
            f"hold tasks and solutions: {', '.join(sorted(present))}."
        )
    benchmark = path.rpartition("/")[2].partition(".")[0]
    for number, row in enumerate(rows, 1):
        task = next((str(row[key]) for key in _NAME_COLUMNS if row.get(key) is not None), f"row {number}")
        name = printable(task if "/" in task else f"{benchmark}/{task}")
        for column in chosen:
            for text in _texts(row.get(column), f"Column {column!r} of {path}, row {number},"):
                yield from ((name, column, form) for form in _forms(text, column, row))


def _forms(text: str, column: str, row: Row) -> list[str]:
    """The shapes in which a text is likely to be copied."""
    if column == "prompt" and "canonical_solution" in row:
        # HumanEval's prompt is imports and a signature, which any file may have, around a docstring.
        docstrings = [match[2] for match in _DOCSTRING.finditer(text)]
        return docstrings[-1:] or [text]
    if column not in ("canonical_solution", "code"):
        return [text]
    return [_TOKEN.sub(partial(_rewritten, kinds), text) for kinds in _REWRITES]


def _rewritten(kinds: tuple[str, ...], token: re.Match[str]) -> str:
    if token.lastgroup not in kinds:
        return token[0]
    return ".".join(part or "0" for part in token[0].split(".")) if token.lastgroup == "float" else ""


def _texts(value: object, place: str) -> list[str]:
    values = [item for item in (value if isinstance(value, list) else [value]) if item is not None]
    if not all(isinstance(item, str) for item in values):
        raise RequestError(f"{place} does not hold text. Name columns of text in decontaminate.columns.")
    return list(map(str, values))


def _rows(path: str) -> list[Row]:
    try:
        data = storage.read(path)
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        rows = pq.read_table(io.BytesIO(data)).to_pylist() if data.startswith(b"PAR1") else _json_rows(data, path)
    except (OSError, EOFError, zlib.error, pa.ArrowException, UnicodeError) as error:
        raise RequestError(
            f"Cannot read the benchmark {path}: {error}. Give a whole JSON Lines or Parquet file."
        ) from None
    if not rows:
        raise RequestError(f"The benchmark {path} has no rows. Give a file that holds its tasks.")
    return rows


def _json_rows(data: bytes, path: str) -> list[Row]:
    text = data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    # MBPP's sanitized part is published as one array.
    lines = [text] if text.lstrip().startswith("[") else text.split("\n")
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            value = json.loads(line) if line.strip() else []
        except (ValueError, RecursionError):
            value = None
        for row in value if isinstance(value, list) else [value]:
            if not isinstance(row, dict):
                raise RequestError(
                    f"Line {number} of the benchmark {path} is not a JSON object. Give a JSON Lines or Parquet file."
                )
            rows.append(row)
    return rows
