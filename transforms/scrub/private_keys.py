"""Private key blocks, however code quotes, indents or joins their lines. Only the key's own characters go."""

import re

from fimbeam.transforms.scrub.credentials import looks_random
from fimbeam.transforms.scrub.detector import Detector, Match, Spans

_HEADER = r"BEGIN[A-Z0-9 ]{0,20} PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d+"
# A whole PEM file in base64 again, as Kubernetes keeps it: plain, RSA, EC, OpenSSH and encrypted.
_ENCODED = (
    r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZB|FTkNSWVBURUQgUFJJ)[A-Za-z0-9+/]{40,}=*"
)

_DIGIT = rb"(?:[A-Za-z0-9+/=]|\\/|\\u00(?:2[bB]|3[dD]))"
_ESCAPE = rb"\\++[nrt]|&\#\w{2,3};|<br ?/?>"
_FIELD = rb"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}+"
# What may stand between two lines of a key: punctuation, header fields, and the short words of `b.append("`.
_GAP = rb"(?>%s|%s|(?!-{4} ?(?:END|BEGIN))[^A-Za-z0-9]|[A-Za-z0-9]{1,15}+(?![A-Za-z0-9+/=])){0,300}?" % (
    _ESCAPE,
    _FIELD,
)
_LINE = re.compile(rb"%s(?!//)(%s{16,}+)" % (_GAP, _DIGIT))
_PUNCTUATION = rb"(?:%s|[^A-Za-z0-9=-]|-(?!---)){0,200}?" % _ESCAPE
_LAST_LINE = re.compile(rb"%s(?<!\\)((?:%s{4}){1,3}+)(?!%s)(?=%s-{4} ?END)" % (_PUNCTUATION, _DIGIT, _DIGIT, _GAP))


def _body(match: Match) -> Spans:
    data, position = match.string, match.end()
    spans: list[tuple[int, int]] = []
    while line := _LINE.match(data, position) or (spans and _LAST_LINE.match(data, position)):
        if not spans and not looks_random(line[1]):
            break
        start, position = line.span(1)
        if spans and _is_balanced(data[spans[-1][1] : start]):
            start = spans.pop()[0]
        spans.append((start, position))
    return spans


def _is_balanced(gap: bytes) -> bool:
    """Whether the code still parses without what joins two lines."""
    return all(gap.count(quote) % 2 == 0 for quote in b"\"'`") and gap.count(b"(") == gap.count(b")")


def _placeholder(_: int) -> str:
    return "REDACTED_PRIVATE_KEY"


DETECTORS = (
    Detector("private_key", _HEADER, _body, _placeholder),
    Detector("private_key", _ENCODED, lambda match: [match.span()], _placeholder),
)
