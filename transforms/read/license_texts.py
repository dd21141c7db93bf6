"""Which licences a text grants. Whatever else it may demand counts as one more licence, which is not recognised."""

import re
from functools import lru_cache

UNRECOGNISED = "NOASSERTION"
"""SPDX's word, which `select.licenses` calls `unknown`."""

_HEAD = 1000
_NOTICE = re.compile(r"(?im)^[^\w\n]{0,9}(?:copyright\b(?! (?:notice|holder|owner|licen|law|and\b))|©|\(c\) *\d).*")
_LEAST_COVERAGE = 0.75
_RESTRICTION = re.compile(
    r"(?i)\b(?:commerci|proprietary|confidential|enterprise|prohibit|forbid|restrict|military|compet|royalt|revenue"
    r"|noncommerc|notwithstanding|unlike|revok|expire|evaluation|subscription|purchas|(?:pay|fees?|train(?:ing)?)\b"
    r"|(?:may|must|shall|can|do|does) ?not\b|not (?:be used|for|allowed|permitted|licensed)|no (?:one|part|use|right)"
    r"|only (?:for|be|by|in|if|to)\b|use only|you (?:must|need)|written (?:permission|consent|approval)"
    r"|(?:additional|further|extra|supplement\w+|separate|modified) (?:terms|conditions?|clause|agreement|version of))"
)
# What stands around a licence: its title, its holders, and where the code came from.
_ATTRIBUTION = re.compile(
    r"(?i)licen[cs]|copyright|\(c\)|©|reserved|author|contribut|portions|deriv|adapted|based on|written|developed"
    r"|files?:|appl(?:y|ies) to|end of terms|http|@"
)
_LONGEST_TITLE = 60
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1fff\u3040-\ud7ff]")
# These come with advice on how to apply them, which speaks of restrictions and is no part of the match.
_WITH_ADVICE = ("AGPL", "CC-BY", "GFDL", "GPL", "LGPL")


def granted(text: str) -> frozenset[str]:
    """SPDX names. There is at least one."""
    # The classifier takes all that follows a copyright for part of the licence. Without it, most texts are the same.
    head = text[:_HEAD].rpartition("\n")[0]
    names = _granted(_NOTICE.sub("", head) + text[len(head) :])
    return names | {UNRECOGNISED} if any(map(restricts, _NOTICE.findall(head))) else names


def restricts(text: str) -> bool:
    return bool(_RESTRICTION.search(" ".join(text.split())))


@lru_cache(maxsize=64)
def _granted(text: str) -> frozenset[str]:
    from licenseclassifier import identify_license

    matches = identify_license(text, coverage_threshold=0)
    found = {match.id for match in matches}
    # The GPL's own text ends in a sample notice, which says "or later".
    names = {name for name in found if not (name.endswith("-or-later") and name.removesuffix("-or-later") in found)}
    edges = [0, *(edge for match in matches for edge in (match.start, match.end)), len(text)]
    rest = "\n\n".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    is_covered = _letters(rest) <= (1 - _LEAST_COVERAGE) * _letters(text)
    if not names or not is_covered or (_adds_terms(rest) and not all(name.startswith(_WITH_ADVICE) for name in names)):
        names.add(UNRECOGNISED)
    return frozenset(names)


def _adds_terms(rest: str) -> bool:
    paragraphs = (paragraph for paragraph in re.split(r"\n[ \t]*\n", rest) if not _ATTRIBUTION.search(paragraph))
    return restricts(rest) or any(_letters(it) > _LONGEST_TITLE or _OTHER_SCRIPT.search(it) for it in paragraphs)


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))
