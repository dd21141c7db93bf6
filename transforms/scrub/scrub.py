"""Replaces what the detectors find with stand-ins: in documents, their columns, and the names of rejects."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from fimbeam.transforms.core.document import Document, Reject, Replacement
from fimbeam.transforms.engine.memo import Memo, keys_of
from fimbeam.transforms.scrub.findings import find, may_hold_any
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.scrub.stand_ins import StandIns
from fimbeam.transforms.staging.batch import Batch, Record
from fimbeam.transforms.syntax.license import license_header

_NAMES = ("repo", "path", "description", "license")
_ONLY_A_HEADER = "nothing is left without its licence header"
_MOST_ROUNDS = 4

D = TypeVar("D", bound=Document)
Replaced = list[tuple[int, str]]
"""The line and kind of each replacement."""
Rounds = list[list[tuple[int, int, str]]]
"""For each look at a text, the start, end and kind of what was found. Those that are known are not looked for again."""


def scrub_batch(batch: Batch, settings: ScrubSettings) -> Batch:
    # Only a cache is worth the look-ups. It is told where things were found, and never what.
    memo = batch.memo if batch.memo.lasts else Memo()
    keys = keys_of(("scrub", settings), (document.text for document in batch.documents))
    known = memo.recall(keys, batch.tally)
    rounds = {key: msgspec.msgpack.decode(known[key], type=Rounds) if key in known else [] for key in keys}
    scrubbed = [scrub_document(it, settings, rounds=rounds[key]) for key, it in zip(keys, batch.documents, strict=True)]
    memo.keep({key: msgspec.msgpack.encode(rounds[key]) for key in rounds.keys() - known.keys()}, batch.tally)
    return with_scrubbed(batch, ((unless_emptied(document), replaced) for document, replaced in scrubbed), settings)


def unless_emptied(document: Document) -> Record:
    is_empty = not document.split and (not document.text or document.text.isspace())
    return document.rejected("empty", _ONLY_A_HEADER) if is_empty else document


def with_scrubbed(batch: Batch, scrubbed: Iterable[tuple[Record, Replaced]], settings: ScrubSettings) -> Batch:
    """The batch with these in the place of its documents, their replacements, and nothing secret in its rejects."""
    records: list[Record] = []
    replacements: list[Replacement] = []
    for record, replaced in scrubbed:
        replacements += [Replacement(record.repo, record.path, line, kind) for line, kind in replaced]
        records.append(record)
    for kind, count in Counter(replacement.kind for replacement in replacements).items():
        batch.tally.count("scrubbed", kind, amount=count)
    rejects = [_scrub_reject(reject, settings) for reject in batch.rejects]
    return replace(batch, rejects=rejects, replacements=[*batch.replacements, *replacements]).holding(records)


def scrub_text(
    text: str, settings: ScrubSettings, counts: Counter[str] | None = None, stand_ins: StandIns | None = None
) -> str:
    """Adds to `counts` what it replaced. Texts that are given the same `stand_ins` get the same one for a value."""
    text, replaced = _replace(text, settings, stand_ins or StandIns(), [])
    if counts is not None:
        counts.update(kind for _, kind in replaced)
    return text


def scrub_document(
    document: D, settings: ScrubSettings, stand_ins: StandIns | None = None, rounds: Rounds | None = None
) -> tuple[D, Replaced]:
    counts: Counter[str] = Counter()
    if texts := {name: value for name, value in document.columns.items() if isinstance(value, str)}:
        scrubbed = {name: scrub_text(text, settings, counts) for name, text in texts.items()}
        document = replace(document, columns={**document.columns, **scrubbed})
    # What an earlier run curated was scrubbed then.
    if document.split:
        return document, [(0, kind) for kind in counts.elements()]
    names = _scrub_names({name: getattr(document, name) for name in _NAMES}, settings, counts)
    text, replaced = _scrub_code(document.text, settings, stand_ins or StandIns(), [] if rounds is None else rounds)
    replaced = [*((0, kind) for kind in counts.elements()), *sorted(replaced)]
    return (replace(document, text=text, **names) if replaced else document), replaced


def _scrub_code(text: str, settings: ScrubSettings, stand_ins: StandIns, rounds: Rounds) -> tuple[str, Replaced]:
    start, end = license_header(text) if settings.strip_license_headers else (0, 0)
    if not end:
        return _replace(text, settings, stand_ins, rounds)
    first, gone = text.count("\n", 0, start) + 1, text.count("\n", start, end)
    text, replaced = _replace(text[:start] + text[end:], settings, stand_ins, rounds)
    return text, [(first, "license_header"), *((line + gone * (line >= first), kind) for line, kind in replaced)]


def _replace(text: str, settings: ScrubSettings, stand_ins: StandIns, rounds: Rounds) -> tuple[str, Replaced]:
    data = text.encode()
    replaced: Replaced = []
    # The number, as read, of each line that is left. A private key's lines become one.
    lines: Sequence[int] = range(1, len(data) + 2)
    # A stand-in can change how its neighbour reads.
    for number in range(_MOST_ROUNDS):
        if number == len(rounds):
            rounds.append([(start, end, detector.kind) for start, end, detector in find(data, settings)])
        if not (findings := rounds[number]):
            break
        ends = [0, *(end for _, end, _ in findings)]
        starts = [*(start for start, _, _ in findings), len(data)]
        kept = [data[end:start] for end, start in zip(ends, starts, strict=True)]
        stand_ins.draw_from(kept)
        pieces, line, left = [], 0, [lines[0]]
        for piece, (start, end, kind) in zip(kept, findings, strict=False):
            pieces += [piece, stand_ins.of(kind, data[start:end])]
            left += lines[line + 1 : line + 1 + piece.count(b"\n")]
            line += piece.count(b"\n")
            replaced.append((lines[line], kind))
            line += data.count(b"\n", start, end)
        lines = [*left, *lines[line + 1 : line + 1 + kept[-1].count(b"\n")]]
        data = b"".join([*pieces, kept[-1]])
    return (data.decode() if replaced else text), replaced


def _scrub_reject(reject: Reject, settings: ScrubSettings) -> Reject:
    names = {name: getattr(reject, name) for name in ("repo", "path", "reason", "detail")}
    scrubbed = _scrub_names(names, settings)
    return reject if scrubbed == names else replace(reject, **scrubbed)


def _scrub_names(names: dict[str, Any], settings: ScrubSettings, counts: Counter[str] | None = None) -> dict[str, Any]:
    # Most names hold nothing, which one look at them all shows.
    if not may_hold_any("\n".join(names.values()).encode()):
        return names
    return {name: scrub_text(value, settings, counts) for name, value in names.items()}
