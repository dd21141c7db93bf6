"""What a file says of itself: its interpreter, a line for an editor, or the opening of a format."""

import os
import re
from collections.abc import Iterable

from fimbeam.transforms.syntax.languages.aliases import normal_language
from fimbeam.transforms.syntax.languages.file_names import OWN_NAMES
from fimbeam.transforms.syntax.languages.names import LANGUAGES

_LINE = 300
_LAUNCHER_LINES, _MODE_LINES = 30, 5
# Programs that do not run the language of their name. `nix shell` only starts another one.
_PROGRAMS = {"tsx": "typescript", "tcc": "c", "nu": "nushell", "nix": "", "less": ""}
_WRAPPERS = ("env", "sudo", "nice", "busybox", "npx", "bunx", "xcrun", "with-contenv")
# `exec PROGRAM OPTIONS "$0"`, where the script's own path is a whole argument. Quotes hide it from the other language.
_LAUNCHER = re.compile(r"""\bexec['"]? ++([^;|&`]*?) ['"]*+\$(?:0|\{0\})['"]*+(?:[\s;]|\Z)""")
_MODE_CUES = ("-*-", "ft=", "filetype=", "syntax=")
_EMACS = re.compile(r"-\*-(?:.*?\bmode:)? *+([\w+#-]+?) *+(?:;.*?)?-\*-", re.IGNORECASE)
_VIM = re.compile(r"\b(?:vim?|ex):.*?\b(?:ft|filetype|syntax)=([\w+#-]++)", re.IGNORECASE)

_MARKUP_COMMENTS = re.compile(r"(?>\s*+<!--.*?-->)*+", re.DOTALL)
_OPENINGS = {
    language: re.compile(pattern, re.IGNORECASE)
    for language, pattern in {
        "php": r"<\?php\s",
        "html": r"<!doctype html|<(?:html|head|body|script|template|div|span|p|a|ul|table|form|img|iframe)[\s>]",
        "xml": r"<\?xml\s|<!doctype\s|<[\w:.-]++(?:\s++[\w:.-]++=|>\s*+<)",
        # One record a line, as in logs and dumps, does not match.
        "json": r'(?:\[\s*+)?\{ *+\n\s*+"[^"\n]*+"\s*+:',
        "glsl": r"#version \d",
        "racket": r"#lang \w",
    }.items()
}


def interpreter(head: str) -> str:
    """The language of the program that a `#!` line names, or that a shell then starts on the same file."""
    if not head.startswith("#!"):
        return ""
    first, *others = _first_lines(head, _LAUNCHER_LINES)
    language = _program(first[2:].split())
    return _launched(others) or language if language == "shell" else language


def mode_line(text: str) -> str:
    """The language that the file names for Emacs or Vim."""
    ends = (text[: _MODE_LINES * _LINE] + text[-_LINE:]).lower()
    if not any(cue in ends for cue in _MODE_CUES):
        return ""
    first = _first_lines(text[: _MODE_LINES * _LINE], _MODE_LINES)
    last = _first_lines("\n".join(text[-_LINE:].splitlines()[-_MODE_LINES:]), _MODE_LINES)
    matches = [*map(_EMACS.search, first), *map(_VIM.search, first + last)]
    return next(filter(None, (_known(match[1]) for match in matches if match)), "")


def opening(head: str) -> str:
    """The language that a text which starts like this must be in."""
    start = _MARKUP_COMMENTS.sub("", head, count=1).lstrip()
    language = next((language for language, pattern in _OPENINGS.items() if pattern.match(start)), "")
    return "" if language == "xml" and "<svg" in start else language


def _first_lines(text: str, count: int) -> list[str]:
    return [line[:_LINE] for line in text.split("\n", count)[:count]]


def _launched(lines: list[str]) -> str:
    for match in filter(None, (_LAUNCHER.search(line) for line in lines if not line.startswith("#"))):
        words = [word.strip("'\"") for word in match[1].split()]
        language = _program(words)
        if not _takes_as_data(language, words[1:]):
            return language
    return ""


def _takes_as_data(language: str, options: list[str]) -> bool:
    """Whether the interpreter runs other code, which only reads the file."""
    if language in ("awk", "sed"):
        return "-f" not in options
    return any(word in ("-jar", "-m", "-c") or os.path.splitext(word)[1] in OWN_NAMES for word in options)


def _program(words: Iterable[str]) -> str:
    programs = (word.rpartition("/")[2].lower() for word in words if not word.startswith("-") and "=" not in word)
    program = next((program for program in programs if program not in _WRAPPERS), "")
    # As in `${PYTHON:-python3}` and `$TCLSH`.
    program = program.rpartition(":-")[2].strip("${}").rstrip("0123456789.-")
    return _PROGRAMS[program] if program in _PROGRAMS else _known(program)


def _known(name: str) -> str:
    language = normal_language(name)
    return language if language in LANGUAGES else ""
