"""Which files state a folder's licence, and the SPDX expression that they add up to."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from fimbeam.transforms.read.license_texts import UNRECOGNISED, granted, restricts

FOLDER = re.compile(r"(?i)licen[cs]es/")
"""Its files speak for the folder that holds it."""

_WORD = r"(?:un)?licen[cs]e|copying|eula"
_CAPITALS = _WORD.upper()
_TEXT = r"\.(?:txt|md|markdown|rst|adoc)"
_PLAIN = rf"(?:{_WORD}|copyright)(?:{_TEXT})?"
_PLAIN_NAME = re.compile(_PLAIN, re.IGNORECASE)
_CUE = re.compile("(?i)licen|copy|eula")
# In lower case, `license.py` and `license-check` are programs.
_NAME = re.compile(
    rf"(?<![A-Za-z])(?:{_CAPITALS})(?![A-Za-z])|(?i:(?<![a-z])(?:{_WORD})(?![a-z]).*{_TEXT}\Z"
    rf"|\A(?:{_PLAIN}|mit-licen[cs]e|(?:{_WORD})[-_.](?:mit|apache|bsd|[al]?gpl|lesser)[-\d.]*)\Z)"
)
_NOT_ITS_OWN = re.compile(
    r"(?i)header|template|third|3rd|notice|readme|authors|\.(?:meta|in|tm?pl|j2|json|py|sh)\Z|\A\.|/"
)
_IN_FOLDER = re.compile(rf"(?i){_TEXT}\Z|\A[^.]+\Z|\.\d[^.]*\Z|(?-i:{_CAPITALS})")
_SECOND_BEST = re.compile(r"(?i:copyright)|(?!LICENSES/)[^/]+/")
"""Beside a licence, `COPYRIGHT` lists its holders, and `licenses/` holds the notices of dependencies."""
_CHOICES = {"Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0", "ISC", "MIT", "Unlicense", "Zlib"}
"""Files named after these offer a choice. Beside a stricter one, they often cover different parts of the code."""
_LONGEST_POINTER = 600
_RESERVATION = re.compile(r"(?i)\b(?:reserved|except|third|bundled|portions?|parts?|some|rest|other|only)\b")
"""A note with such a word leaves something to terms of its own."""


class Grant(NamedTuple):
    path: str
    licenses: frozenset[str]


class Licensing(NamedTuple):
    """What applies in a folder."""

    terms: frozenset[str] = frozenset()
    """All of them apply. Each is a licence, or a choice in brackets."""
    files: Mapping[str, frozenset[Grant]] = {}
    """The licence files of the folder and those above it, by path, each with the texts that it stands for."""

    @property
    def expression(self) -> str:
        whole = " AND ".join(sorted(self.terms))
        return whole.strip("()") if len(self.terms) == 1 else whole

    def below(self, paths: Collection[str], read: Callable[[str], str]) -> "Licensing":
        """What applies in a folder that has these licence files."""
        texts = {path: read(path) for path in paths}
        known = {*self.files, *paths}
        pointers = {path: targets for path, text in texts.items() if (targets := _targets(path, text, known))}
        files = dict(self.files)
        files |= {path: frozenset({Grant(path, granted(texts[path]))}) for path in texts.keys() - pointers}
        for path, targets in sorted(pointers.items()):
            lost = [Grant(path, frozenset({UNRECOGNISED}))]
            files[path] = frozenset(grant for target in targets for grant in files.get(target, lost))
        grants = {grant for path in paths for grant in files[path]}
        # A file such as `fonts-LICENSE.txt` is about a part of the folder, and frees the rest of nothing.
        replaces = any(_PLAIN_NAME.fullmatch(posixpath.basename(it.path)) or _is_eponymous(it) for it in grants)
        return Licensing(_terms(grants) | (frozenset() if replaces else self.terms), files)


def is_license_file(name: str) -> bool:
    return bool(_CUE.search(name) and _NAME.search(name) and not _NOT_ITS_OWN.search(name))


def is_in_license_folder(name: str) -> bool:
    """Whether a file in `LICENSES/` is a licence, as `MIT.txt` and `GPL-2.0` are."""
    return bool(_IN_FOLDER.search(name) and not _NOT_ITS_OWN.search(name))


def license_names(names: Iterable[str], children: Callable[[str], Iterable[str]]) -> list[str]:
    """The licence files among a folder's names, with those in its `LICENSES/`."""
    found = []
    for name in filter(_CUE.search, names):
        if FOLDER.fullmatch(name):
            found += [name + inner for inner in children(name) if is_in_license_folder(inner)]
        elif is_license_file(name):
            found.append(name)
    return [name for name in found if not _SECOND_BEST.match(name)] or found


def _targets(path: str, text: str, known: set[str]) -> list[str]:
    """The licence files that a link or a short note refers to."""
    if len(text) > _LONGEST_POINTER or restricts(text) or _RESERVATION.search(text):
        return []
    words = (word.rstrip(".") for word in re.findall(r"[\w./+-]+", text))
    named = {posixpath.normpath(posixpath.join(posixpath.dirname(path), word)) for word in words}
    targets = sorted((named & known) - {path})
    return targets if targets and granted(text) == {UNRECOGNISED} else []


def _is_eponymous(grant: Grant) -> bool:
    """Whether it is named after the licence that it holds, as `LICENSE-MIT` is."""
    name = posixpath.basename(grant.path).lower().replace("boost", "bsl")
    return is_license_file(name.upper()) and all(it.lower().partition("-")[0] in name for it in grant.licenses)


def _terms(grants: Collection[Grant]) -> frozenset[str]:
    offers = {it for it in grants if len(it.licenses) == 1 and it.licenses <= _CHOICES and _is_eponymous(it)}
    terms = {name for grant in grants if grant not in offers for name in grant.licenses}
    choice = sorted({name for grant in offers for name in grant.licenses})
    # The LGPL's third version is a supplement to the GPL, and is shipped with it.
    if any(grant.path.lower().endswith(".lesser") and grant.licenses == {"LGPL-3.0"} for grant in grants):
        terms.discard("GPL-3.0")
    return frozenset(terms.union([f"({' OR '.join(choice)})"] if len(choice) > 1 else choice))
