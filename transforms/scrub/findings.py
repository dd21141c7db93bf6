"""Runs all detectors over a text."""

import re
from collections.abc import Iterator
from functools import cache

from fimbeam.transforms.core.patterns import PatternSet, linear
from fimbeam.transforms.scrub import credentials, emails, ip_addresses, kubernetes, logins, named, private_keys
from fimbeam.transforms.scrub.detector import Detector
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.scrub.stand_ins import MARK
from fimbeam.transforms.scrub.values import is_strong_password

# Where two start at the same place and are as long, the earlier one here wins.
_DETECTORS = tuple(
    detector
    for module in (private_keys, credentials, emails, ip_addresses, named, logins, kubernetes)
    for detector in module.DETECTORS
)
_CLOSER = re.compile(rb"-->|\*/(?![\"'])|[?%]>")
_QUOTED_WORD = re.compile(rb"""(["'])(?=([^\s"']{8,200}+)\1)""")

Finding = tuple[int, int, Detector]


def may_hold_any(data: bytes) -> bool:
    return bool(_all_patterns().found(data))


def find(data: bytes, settings: ScrubSettings) -> list[Finding]:
    """Start, end and detector of each thing to replace, in order. Those that overlap are joined."""
    found = [
        (start, _short_of_closer(data, start, end), detector)
        for detector in map(_DETECTORS.__getitem__, _all_patterns().found(data))
        if detector.kind in settings.kinds
        for match in linear(detector.pattern).finditer(data)
        for start, end in detector.spans(match)
        if MARK not in data[start:end]
    ]
    joined: list[Finding] = []
    for start, end, detector in sorted([*found, *_repeats(data, found)], key=lambda it: (it[0], -it[1])):
        if joined and start < joined[-1][1]:
            start, last_end, detector = joined.pop()
            end = max(end, last_end)
        joined.append((start, end, detector))
    return joined


def _short_of_closer(data: bytes, start: int, end: int) -> int:
    """A value that touches the end of a comment or a tag must not take that with it."""
    closers = _CLOSER.finditer(data, max(start + 1, end - 2), end + 1)
    return next((closer.start() for closer in closers), end)


def _repeats(data: bytes, found: list[Finding]) -> Iterator[Finding]:
    """Strings that hold a secret again, where no name gives it away."""
    secrets = {data[start:end]: detector for start, end, detector in found if detector.kind in ("password", "key")}
    if secrets := {value: detector for value, detector in secrets.items() if is_strong_password(value)}:
        yield from ((*word.span(2), secrets[word[2]]) for word in _QUOTED_WORD.finditer(data) if word[2] in secrets)


@cache
def _all_patterns() -> PatternSet:
    return PatternSet([detector.cue or detector.pattern for detector in _DETECTORS])
