"""The values of a Kubernetes Secret, whatever their names, in YAML, indented JSON or a command."""

import re

from fimbeam.transforms.scrub import values
from fimbeam.transforms.scrub.detector import Detector, Match, Spans, before

_KIND = r"""(?m)^[ -]*"?kind"?: *["']?Secret["']?,? *(?:#.*)?$"""
_LITERAL = r"""--from-literal[= ]["']?[\w.-]+=["']?([^\s"'`\\(){};|&<>]+)"""
_BOUNDARY = re.compile(rb"""\n(?:---|```|[ -]*+"?kind"?:| *- apiVersion:)""")
_SECTION = rb'(?m)^ {%d}"?(data|stringData)"?:[ {]*+((?>\n {%d} .*+|\n(?:\{\{.*+|#.*+|$))++)'
_ENTRY = re.compile(rb"""(?m)^ +(?:["']?[\w.-]++["']?: ++)?(["']?)([^\s"'#][^\s"'\\]*+)\1,? *+(?:#.*)?$""")
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{4,}+={0,2}")
_CERTIFICATE = b"LS0tLS1CRUdJTiBDRVJU"


def _entries(match: Match) -> Spans:
    data, indent = match.string, len(match[0]) - len(match[0].lstrip(b" -"))
    # Its fields come in any order, between the objects before and after it.
    start = data.rfind(b"kind", 0, match.start()) + 1
    item = b"\n" + b" " * (indent - 2) + (b"- " if indent else b"---")
    start = max(start, data.rfind(item, start, match.end()), data.rfind(b"\n---", start, match.end()))
    end = boundary.start() if (boundary := _BOUNDARY.search(data, match.end())) else len(data)
    for section in re.compile(_SECTION % (indent, indent)).finditer(data, start, end):
        is_secret = _is_encoded if section[1] == b"data" else values.is_strong_password
        yield from (entry.span(2) for entry in _ENTRY.finditer(data, *section.span(2)) if is_secret(entry[2]))


def _is_encoded(value: bytes) -> bool:
    is_base64 = _BASE64.fullmatch(value) and len(value) % 4 == 0 and not value.startswith(_CERTIFICATE)
    return values.is_literal(value) if is_base64 else values.is_key(value)


def _literal(match: Match) -> Spans:
    if values.is_strong_password(match[1]) and b"create secret" in before(match, 500):
        yield match.span(1)


DETECTORS = (Detector("key", _KIND, _entries), Detector("key", _LITERAL, _literal))
