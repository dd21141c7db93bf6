"""File names and aliases from the tables of Pygments and identify. Neither library is asked to guess from a text."""

import re
from collections.abc import Iterable, Iterator

from identify.extensions import EXTENSIONS, NAMES
from pygments.lexers import get_all_lexers  # type: ignore[import-untyped]

from fimbeam.transforms.syntax.languages.names import own_name, spelling

_PLAIN_PATTERN = re.compile(r"\*?([^*?\[]+)")
# These are too often something else than a library says, as is any extension of one letter.
_DOUBTFUL = """
.aux .cdf .csl .device .di .docker .duby .ecl .envrc .fun .fy .gap .geo .gi .gitconfig .gsp .gst .hgrc .idc .idl .inf
.jdn .jenkins .jy .load .ma .mac .meson .mi .module .nb .nbp .ni .path .plot .pml .pr .prm .proc .prom .ps .psc .react
.resource .rss .run .rvt .sco .scope .sig .sl .slice .swap .toc .tst .ttl .wsf .xbrl .xc .xlf .xliff .xpl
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
        yield name, _language(sorted(tags - {"text", "plain-text"}))
    for language, _, patterns in _LEXERS:
        yield from ((match[1].lower(), language) for match in map(_PLAIN_PATTERN.fullmatch, patterns) if match)


def _trusted(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    doubtful = set(_DOUBTFUL.split())
    return {name: language for name, language in names if language and len(name) > 2 and name not in doubtful}


_LEXERS = list(_lexers())
LIBRARY_NAMES = _trusted(_file_names())
LIBRARY_ALIASES = {alias: language for language, aliases, _ in _LEXERS for alias in aliases}
LIBRARY_NO_CODE = frozenset(name for name, tags in _tags() if tags & {"binary", "image", "pem", "dotenv"})
