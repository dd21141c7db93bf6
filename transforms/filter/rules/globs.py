"""Path globs, with the meaning that they have in `.gitignore`, in any letter case."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import PathSpec, Pattern


def matches(path: str, globs: tuple[str, ...], repo: str = "") -> bool:
    """A glob may also begin with the repo's name, as `inspect` prints a path."""
    return _compiled(_lines(globs, repo.lower())).match_file(path.lower())


def names_repo(glob: str, repo: str) -> bool:
    """Whether it may be meant for the repo's top, though it is read as a folder of that name inside a repo."""
    first, _, rest = glob.lower().removeprefix("./").partition("/")
    return first == repo.lower() and rest[:1] in ("", "*")


def is_valid(glob: str) -> bool:
    """Braces are valid to git, which takes them literally, but whoever writes them means a choice."""
    try:
        patterns = _compiled((_line(glob),)).patterns
    except (ValueError, re.error):
        return False
    return any(pattern.include is not None for pattern in patterns) and not re.search("{.*,.*}", glob)


@lru_cache(maxsize=4096)
def _lines(globs: tuple[str, ...], repo: str) -> tuple[str, ...]:
    return tuple(line for glob in globs for line in _readings(glob, repo))


def _readings(glob: str, repo: str) -> Iterator[str]:
    sign, line = "!" * glob.startswith("!"), _line(glob.removeprefix("!"))
    lines = [line]
    if repo and line.lstrip("/").startswith(start := _line(f"{repo}/")) and not names_repo(line.lstrip("/"), repo):
        lines.append("/" + (line.lstrip("/").removeprefix(start) or "**"))
    for line in lines:
        yield sign + line
        # Brackets are a choice of characters, but also part of names such as `pages/[slug].tsx`.
        if "[" in line and "\\" not in line:
            yield sign + line.replace("[", r"\[").replace("]", r"\]")


def _line(glob: str) -> str:
    """A recipe's glob is never a comment, and `./` anchors it."""
    return re.sub(r"^\./", "/", glob.lower()).replace("#", r"\#")


@lru_cache(maxsize=4096)
def _compiled(lines: tuple[str, ...]) -> "PathSpec[Pattern]":
    from pathspec import PathSpec

    return PathSpec.from_lines("gitignore", lines)
