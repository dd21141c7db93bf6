"""Path globs, with the meaning that they have in `.gitignore`, in any letter case."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import PathSpec, Pattern


def matches(path: str, globs: tuple[str, ...]) -> bool:
    return _compiled(globs).match_file(path.lower())


def is_valid(glob: str) -> bool:
    """Braces are valid to git, which takes them literally, but whoever writes them means a choice."""
    try:
        patterns = _compiled((glob,)).patterns
    except (ValueError, re.error):
        return False
    return any(pattern.include is not None for pattern in patterns) and not re.search("{.*,.*}", glob)


@cache
def _compiled(globs: tuple[str, ...]) -> "PathSpec[Pattern]":
    from pathspec import PathSpec

    # A recipe's glob is never a comment, and `./` anchors it.
    lines = (re.sub(r"^\./", "/", glob.lower()).replace("#", r"\#") for glob in globs)
    return PathSpec.from_lines("gitignore", lines)
