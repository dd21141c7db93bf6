"""Replaces what the detectors find with placeholders: in documents, their columns, and the names of rejects."""

from collections import Counter
from dataclasses import replace
from functools import cache

from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.patterns import PatternSet, linear
from fimbeam.transforms.scrub import credentials, emails, ip_addresses, private_keys
from fimbeam.transforms.scrub.detector import Detector
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.staging.batch import Batch, Record
from fimbeam.transforms.syntax.license import strip_license_header

# Where two start at the same place and are as long, the earlier one here wins.
_DETECTORS = (*private_keys.DETECTORS, *credentials.DETECTORS, *emails.DETECTORS, *ip_addresses.DETECTORS)
_FIELDS = ("repo", "path", "text", "description", "license")
_MOST_ROUNDS = 3

Finding = tuple[int, int, Detector]


def scrub(document: Document, settings: ScrubSettings) -> tuple[Document, dict[str, int]]:
    """The document without secrets in any field, and how many of each kind were replaced."""
    fields = {name: getattr(document, name) for name in _FIELDS}
    counts: Counter[str] = Counter()
    if settings.strip_license_headers and (text := strip_license_header(document.text)) != document.text:
        fields["text"], counts["license_header"] = text, 1
    # Most documents hold nothing, which one look at all their fields shows.
    if _all_patterns().found("\n".join(fields.values()).encode()):
        fields = {name: scrub_text(value, settings, counts) for name, value in fields.items()}
    return (replace(document, **fields), dict(counts)) if counts else (document, {})


def find(data: bytes, settings: ScrubSettings) -> list[Finding]:
    """Start, end and detector of each thing to replace, in order. Those that overlap are joined."""
    found = [
        (start, end, detector)
        for detector in map(_DETECTORS.__getitem__, _all_patterns().found(data))
        if detector.kind in settings.kinds
        for match in linear(detector.pattern).finditer(data)
        for start, end in detector.spans(match)
    ]
    joined: list[Finding] = []
    for start, end, detector in sorted(found, key=lambda finding: (finding[0], -finding[1])):
        if joined and start < joined[-1][1]:
            start, last_end, detector = joined.pop()
            end = max(end, last_end)
        joined.append((start, end, detector))
    return joined


def scrub_text(text: str, settings: ScrubSettings, counts: Counter[str] | None = None) -> str:
    """Adds to `counts` what it replaced."""
    data = text.encode()
    # Different values stay different, so that keys of a map and cases of a switch do not collide.
    numbers: dict[str, dict[bytes, int]] = {}
    for _ in range(_MOST_ROUNDS):
        findings = find(data, settings)
        pieces, position = [], 0
        for start, end, detector in findings:
            seen = numbers.setdefault(detector.kind, {})
            number = seen.setdefault(data[start:end], len(seen) + 1)
            pieces += [data[position:start], detector.placeholder(number).encode()]
            if counts is not None:
                counts[detector.kind] += 1
            position = end
        data = b"".join([*pieces, data[position:]])
        # A placeholder can change how its neighbour reads. That of an e-mail address has the shape of what it replaced.
        if all(detector.kind == "email" for _, _, detector in findings):
            break
    return data.decode()


@cache
def _all_patterns() -> PatternSet:
    return PatternSet([detector.pattern for detector in _DETECTORS])


def scrub_batch(batch: Batch, settings: ScrubSettings) -> Batch:
    counts: Counter[str] = Counter()
    batch = batch.holding(_document(document, settings, counts) for document in batch.documents)
    for kind, count in counts.items():
        batch.tally.count("scrubbed", kind, amount=count)
    return replace(batch, rejects=[_reject(reject, settings) for reject in batch.rejects])


def _document(document: Document, settings: ScrubSettings, counts: Counter[str]) -> Record:
    if texts := {name: value for name, value in document.columns.items() if isinstance(value, str)}:
        scrubbed = {name: scrub_text(text, settings, counts) for name, text in texts.items()}
        document = replace(document, columns={**document.columns, **scrubbed})
    if document.split:
        return document
    document, replaced = scrub(document, settings)
    if replaced:
        counts.update(replaced)
    if not document.text or document.text.isspace():
        return document.rejected("empty", "nothing is left without its licence header")
    return document


def _reject(reject: Reject, settings: ScrubSettings) -> Reject:
    names = ("repo", "path", "reason", "detail")
    return replace(reject, **{name: scrub_text(getattr(reject, name), settings) for name in names})
