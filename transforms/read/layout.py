"""Which repo a file belongs to, where only names are known: in an archive or an object store."""

from collections.abc import Iterable

from fimbeam.transforms.core.normal import normal_name, normal_path
from fimbeam.transforms.engine import memo

BOOKKEEPING = frozenset({".git", ".hg", ".svn", "__MACOSX", *memo.FILES})
"""Folders and files that are not part of the tree that holds them."""


class Layout:
    def __init__(self, repo: str, names: Iterable[str], unwrap: bool = False) -> None:
        """With `unwrap`, a folder that holds all the files is the tree, as in the archives that forges make."""
        self._repo = normal_name(repo)
        self._checkouts: set[tuple[str, ...]] = set()
        tops: set[str] = set()
        for name in names:
            parts = tuple(normal_path(name).split("/"))
            if ".git" in parts:
                self._checkouts.add(parts[: parts.index(".git")])
            # macOS adds a `._` file beside each file and folder.
            if len(tops) < 2 and parts[0] != "__MACOSX" and not parts[-1].startswith(("._", ".DS_Store")):
                # Names start with `./` in an archive that was packed from inside its tree.
                tops.add(parts[0] if len(parts) > 1 and not name.startswith("./") else "")
        self._top = tops.pop() if unwrap and len(tops) == 1 else ""

    def place(self, name: str) -> tuple[str, str] | None:
        """The file's repo and path. None for bookkeeping."""
        parts = tuple(normal_path(name).split("/"))
        if not BOOKKEEPING.isdisjoint(parts):
            return None
        start = 1 if self._top and parts[0] == self._top else 0
        if self._checkouts:
            for depth in range(len(parts) - 1, start, -1):
                if parts[:depth] in self._checkouts:
                    return "/".join(parts[start:depth]), "/".join(parts[depth:])
        return self._top or self._repo, "/".join(parts[start:])
