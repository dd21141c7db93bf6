"""Private key blocks, however code quotes, indents or joins their lines. Only the key's own characters go."""

import re

from fimbeam.transforms.core.patterns import linear
from fimbeam.transforms.scrub.detector import Detector, Match, Spans
from fimbeam.transforms.scrub.literals import is_paired
from fimbeam.transforms.scrub.randomness import looks_random

_HEADER = r"BEGIN[A-Z0-9 ]{0,20} PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
_BOUNDARY = rf"{_HEADER}|---- ?(?:END|BEGIN)"
# A whole PEM file in base64 again, as Kubernetes keeps it: plain, RSA, EC, OpenSSH and encrypted.
_ENCODED = (
    r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB|FTkNSWVBURUQgUFJJ)[A-Za-z0-9+/]{40,}=*"
)

# A base64 digit, also as JSON writers escape it.
_DIGIT = rb"(?:[A-Za-z0-9+/=]|\\/|\\u00(?:2[bB]|3[dD]))"
# What may stand between two lines of a key: escapes, header fields, punctuation and short words, as in `b.append("`.
_GAP = (
    rb"(?>\\{1,4}[nrt]|&#\w{2,3};|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\\"']{0,100}"
    rb"|[^A-Za-z0-9]|[A-Za-z0-9]{1,15}+(?![A-Za-z0-9])){0,300}?"
)
_LINE = re.compile(rb"%s(?![/=]{2})((?>%s){16,}+)" % (_GAP, _DIGIT))
_SHORT_LINE = re.compile(rb"""%s(?!=|/{4})((?>%s{4}){1,3}+)(?=["'`\\\n<&]|[ -]*+\Z|\s=)""" % (_GAP, _DIGIT))
_FULL_LINE = 60


def _body(match: Match) -> Spans:
    data, position = match.string, match.end()
    boundary = linear(_BOUNDARY).search(data, position)
    end = boundary.start() if boundary else len(data)
    is_closed = boundary is not None and boundary[0].endswith(b"END")
    spans: list[tuple[int, int]] = []
    while line := _LINE.match(data, position, end) or (spans and is_closed and _SHORT_LINE.match(data, position, end)):
        # Code that reads or writes keys spells the header too, and has long names after it.
        if not (len(line[1]) >= _FULL_LINE or (spans and is_closed) or looks_random(line[1])):
            break
        start, position = line.span(1)
        if spans and _is_balanced(data[spans[-1][1] : start]):
            start = spans.pop()[0]
        spans.append((start, position))
    return spans


def _is_balanced(gap: bytes) -> bool:
    """Whether the code still parses without what joins two lines."""
    return is_paired(gap) and all(gap.count(quote) % 2 == 0 for quote in b"\"'`")


DETECTORS = (
    Detector("private_key", _HEADER, _body),
    Detector("private_key", _ENCODED, lambda match: [match.span()]),
)
