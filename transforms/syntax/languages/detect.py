"""Which language a file is in: by its name, and by its text where the name leaves a doubt."""

import re
from functools import lru_cache

from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.syntax.languages.declarations import interpreter, mode_line, opening
from fimbeam.transforms.syntax.languages.file_names import OWN_NAMES
from fimbeam.transforms.syntax.languages.libraries import LIBRARY_NAMES
from fimbeam.transforms.syntax.languages.no_code import NO_CODE
from fimbeam.transforms.syntax.languages.shared import SHARED
from fimbeam.transforms.syntax.languages.signs import by_signs

_HEAD = 65_536
_BY_NAME = {name: language for name, language in LIBRARY_NAMES.items() if name not in SHARED and name not in NO_CODE}
_BY_NAME |= OWN_NAMES
_KEYS = frozenset((*_BY_NAME, *SHARED, *NO_CODE))
# The text has a say where the name is unknown or shared, or is a shell's, which may only launch another interpreter.
_OPEN_KEYS = frozenset(("", *SHARED, *(name for name, language in _BY_NAME.items() if language == "shell")))

# `config.h.in` is what `config.h` is.
_TEMPLATES = (".in", ".dist", ".example", ".sample", ".template")
# Names that hold whatever follows a dot, unless that is one of our extensions: `Dockerfile.dev`.
_STEMS = ("dockerfile", "containerfile", "makefile", "kconfig", "jenkinsfile", ".env")
_PROSE = re.compile(r"(licen[cs]e|copying)([-.](mit|apache|bsd|l?gpl).*)?|readme|notice|authors|change(log|s)|news")


def language_of(path: str, text: str = "") -> str:
    """The file's language; empty if it is not known. Without the text, it is the usual one for the name."""
    name = _base_name(path)
    key = _key(name)
    language = _BY_NAME.get(key, "")
    if text and key in _OPEN_KEYS:
        candidates = SHARED.get(key, [])
        language = _known_name(text, candidates, language) if language else _unknown_name(text, candidates, name)
    return language or ("text" if _PROSE.fullmatch(name) else "")


def needs_text(path: str) -> bool:
    """Whether the name leaves the language open, so that the text may say what it is."""
    return _key(_base_name(path)) in _OPEN_KEYS


def _base_name(path: str) -> str:
    return path.rpartition("/")[2].lower()


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """The part of the name that the tables hold: all of it, its last two extensions, its stem or its extension."""
    if name in _KEYS:
        return name
    stem, dot, last = name.rpartition(".")
    extension = dot + last
    if "." in stem and (both := name[stem.rindex(".") :]) in _KEYS:
        return both
    if stem in _STEMS and extension not in OWN_NAMES:
        return stem
    if extension in _KEYS:
        return extension
    return _key(stem) if extension in _TEMPLATES and not stem.endswith(_TEMPLATES) else ""


def _known_name(text: str, candidates: list[str], usual: str) -> str:
    """The usual language of the name, unless the text shows another that uses the name."""
    head = normal_text(text[:_HEAD])
    run_by = interpreter(head)
    if usual == "shell" or run_by in candidates:
        return run_by or usual
    if language := by_signs(head, candidates):
        return language
    return mode if (mode := mode_line(text)) in candidates else usual


def _unknown_name(text: str, candidates: list[str], name: str) -> str:
    head = normal_text(text[:_HEAD])
    language = interpreter(head) or by_signs(head, candidates) or mode_line(text)
    # JSON or markup under a name with no dot is a cache's entry or a recorded response.
    return language or (opening(head) if "." in name else "")
