"""File names and aliases from the tables of Pygments and identify. Neither library is asked to guess from a text."""

import re
from collections.abc import Iterable, Iterator

from identify.extensions import EXTENSIONS, NAMES
from pygments.lexers import get_all_lexers  # type: ignore[import-untyped]

from fimbeam.transforms.syntax.languages.names import own_name, spelling

_PLAIN_PATTERN = re.compile(r"\*?([^*?\[]+)")
# More often something else than what a library says, as an extension of one letter is.
_DOUBTFUL = """
.aux .toc .load .run .module .xc .sig .fun .tst .geo .mo .orc .sco .inf .mac .icl .dcl .ps .resource .nb .cdf .ma .nbp
.csl .gst .plot .ls .device .path .scope .slice .swap .sl .idc .jy .duby .rvt .di .pr .pm .prm .prom .pml .proc .psc
.react .docker .jenkins .meson .ik .ni .sp .fy .fan .als .scd .xpl .rss .xbrl .ttl .io .gap .gi .ant .wsf .mi .mxml .do
.ecl .idl .gsp .jdn .envrc .rhistory
"""


def _language(names: Iterable[str]) -> str:
    """The first of them that is ours."""
    return next(filter(None, (own_name(spelling(name)) for name in names)), "")


def _lexers() -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    # Plug-ins would make the answer depend on what else is installed.
    for name, aliases, patterns, _ in get_all_lexers(plugins=False):
        if language := _language([name, *aliases]):
            yield language, aliases, patterns


def _tags() -> Iterator[tuple[str, set[str]]]:
    yield from ((f".{extension}", tags) for extension, tags in EXTENSIONS.items())
    yield from ((name.lower(), tags) for name, tags in NAMES.items())


def _file_names() -> Iterator[tuple[str, str]]:
    for name, tags in _tags():
        yield name, _language(sorted(tags - {"text"}))
    for language, _, patterns in _LEXERS:
        yield from ((match[1].lower(), language) for match in map(_PLAIN_PATTERN.fullmatch, patterns) if match)


def _is_telling(name: str) -> bool:
    return len(name) > 2 and name not in _DOUBTFUL.split()


_LEXERS = list(_lexers())
LIBRARY_NAMES = {name: language for name, language in _file_names() if language and _is_telling(name)}
LIBRARY_ALIASES = {alias: language for language, aliases, _ in _LEXERS for alias in aliases}
NO_CODE = frozenset(name for name, tags in _tags() if tags & {"binary", "image", "pem", "dotenv"})
