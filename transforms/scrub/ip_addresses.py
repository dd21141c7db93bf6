"""Public IP addresses, told apart from version numbers, section numbers and object identifiers."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_network

from fimbeam.transforms.scrub.detector import Detector, Match, Spans, after, before, starts_word

# Spelt out, since what `ipaddress` calls global changes between Python versions.
_NOT_PERSONAL = """
0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24
192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 2001::/23 2001:db8::/32 3ffe::/15
"""
_RESOLVERS = """
1.1.1.1 1.0.0.1 8.8.8.8 8.8.4.4 9.9.9.9 149.112.112.112 208.67.222.222 208.67.220.220 114.114.114.114 223.5.5.5
2001:4860:4860::/48 2606:4700:4700::/48
"""
_STAND_INS = "1.2.3.4 4.3.2.1 5.6.7.8"
_KEPT = tuple(map(ip_network, f"{_NOT_PERSONAL} {_RESOLVERS} {_STAND_INS}".split()))

# The last three are for `Chrome/`, `libfoo-` and `opencv==`.
_NUMBERED = re.compile(
    rb"(?:(?i:version|\bver|\brev|release|build|firmware|\bfw|section|\bsec|clause|chapter|\boid|\xc2\xa7)s?\W{0,12}"
    rb"|[A-Z][a-z]+/|[a-z][-_]|\w[=~<>]=)\Z"
)
_NETWORK = re.compile(
    rb"(?:(?:(?:\b|_)ip|I[Pp]|(?i:addr(?:ess)?|host(?:name)?|server|dns|proxy|gateway|\bping|\binet))(?:[vV]?4|s)?"
    rb"[^\n\w]{1,12}|://|\w@)\Z"
)
_PORT = re.compile(rb":\d{2,5}\b")
_GROUP = re.compile(rb"\b[0-9a-fA-F]{4}::?\Z")
"""Before a match, it shows that the match is only the end of an address."""
_SMALL = 60
"""One real address in 300 has no larger part; nearly all version and section numbers have none."""


def _version_4(match: Match) -> Spans:
    if match[0].count(b".") != 3 or not _stands_alone(match):
        return
    # A last part of 0 names a network, or is a version.
    if match[0].endswith(b".0") or not _is_personal(match, IPv4Address):
        return
    parts = list(map(int, match[0].split(b".")))
    context = before(match, 32)
    is_small = max(parts) < _SMALL or (parts[0] < 3 and parts[1] < 6)
    if _NETWORK.search(context) or _PORT.match(after(match, 7)) or not (is_small or _NUMBERED.search(context)):
        yield match.span()


def _version_6(match: Match) -> Spans:
    # With fewer than three groups it may be a slice, as in `rows[2000::2]`.
    if not _stands_alone(match) or len(match[0].replace(b":", b" ").split()) < 3:
        return
    if not _GROUP.search(before(match, 6)) and _is_personal(match, IPv6Address):
        yield match.span()


def _is_personal(match: Match, version: type[IPv4Address | IPv6Address]) -> bool:
    try:
        address = version(match[0].decode())
    except ValueError:
        return False
    return not any(address in network for network in _KEPT)


def _stands_alone(match: Match) -> bool:
    following = after(match, 2)
    goes_on = following[:1].isalnum() or following == b"::" or following[:1] == b"_"
    return starts_word(match.string, match.start()) and not goes_on


def _placeholder_4(number: int) -> str:
    block, last = divmod(number - 1, 254)
    return f"{('192.0.2', '198.51.100', '203.0.113')[block % 3]}.{last + 1}"


def _placeholder_6(number: int) -> str:
    return f"2001:db8::{number & 0xFFFF:x}"


DETECTORS = (
    Detector("ip_address", r"\d+(?:\.\d+){3,}", _version_4, _placeholder_4),
    Detector("ip_address", r"[23][0-9a-fA-F]{3}(?:::?[0-9a-fA-F]{1,4}){2,}(?:\.\d+)*", _version_6, _placeholder_6),
)
