"""Public IP addresses, told apart from version numbers, section numbers and object identifiers."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_network

from fimbeam.transforms.scrub.detector import Detector, Match, Spans, after, before, line_before, starts_word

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

# A word for a version, a package's pin or coordinates, or a heading.
_NUMBERED = re.compile(
    rb"(?:(?i:version|\bver|\brev|release|build|firmware|\bfw|section|\bsec|clause|chapter|\boid|\btag|\xc2\xa7)s?\W{0,12}"
    rb"|\w[=~<>]=|\w\.[\w-]+:[a-z][\w.-]+:|^#{2,6} \[?)\Z"
)
_PACKAGED = re.compile(rb"[-+.](?i:alpha|beta|rc|dev|pre|snapshot|final|release|jar|zip|tar|tgz|exe|msi|whl|nupkg|deb)")
_NETWORK_WORD = (
    rb"(?:(?:\b|_)ip|I[Pp]|(?i:addr(?:ess)?|host(?:name)?|server|dns|proxy|gateway|peer|remote|cidr|whitelist|allowlist"
    rb"|\b(?:ping|inet|ssh|scp|curl|telnet|dig|allow|deny|connect(?:ed|ing)?)))(?:[vV]?4|e?s)?"
)
_NETWORK = re.compile(rb"(?:%s(?:[^\n\w]{1,12}(?:to |from |at |is )?|[ \t]*[=:][\W\d]*)|://|\w@)\Z" % _NETWORK_WORD)
_PORT = re.compile(rb":\d{2,5}\b|/32\b")
_DRAWING = re.compile(rb"(?i)[\d\s.,mlhvcsqtaz-]*+")
_PEN = re.compile(rb"(?i)[\dz] ?[mlhvcsqta]-?\.?\d|^m ?-?[\d.]+[ ,-]|\dz$|(?:[ ,-]\d*\.\d+){2}[ ,-]")
_GROUP = re.compile(rb"\b[0-9a-fA-F]{4}::?\Z")
"""Before a match, it shows that the match is only the end of an address."""


def _version_4(match: Match) -> Spans:
    if match[0].count(b".") != 3 or not _stands_alone(match):
        return
    # A last part of 0 names a network, or is a version.
    if match[0].endswith(b".0") or not _is_personal(match, IPv4Address) or _is_in_drawing(match):
        return
    is_version = _is_shaped_as_version(match[0]) or _NUMBERED.search(line_before(match.string, match.start(), 80))
    is_network = _NETWORK.search(before(match, 100)) or _PORT.match(after(match, 7))
    if (is_network or not is_version) and not _PACKAGED.match(after(match, 10)):
        yield match.span()


def _is_shaped_as_version(address: bytes) -> bool:
    """Nearly all version and section numbers have small parts, and few real addresses do."""
    parts = list(map(int, address.split(b".")))
    _, second, third, largest = sorted(parts)
    return second < 10 or third < 32 or largest < 60 or parts[1] == 0


def _is_in_drawing(match: Match) -> bool:
    """An SVG path leaves out the space between `7.12`, `.83` and `.64`."""
    behind, ahead = _DRAWING.findall(before(match, 60)[::-1])[0][::-1], _DRAWING.findall(after(match, 60))[0]
    return bool(_PEN.search(behind) or _PEN.search(ahead))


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


DETECTORS = (
    Detector("ip_address", r"\d+(?:\.\d+){3,}", _version_4),
    Detector("ip_address", r"[23][0-9a-fA-F]{3}(?:::?[0-9a-fA-F]{1,4}){2,}(?:\.\d+)*", _version_6),
)
