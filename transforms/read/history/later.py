"""From a repository's later commits to additions: new lines in curated files, with the files around them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from posixpath import dirname

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.git.repository import Tree
from fimbeam.transforms.read.documents import screen
from fimbeam.transforms.read.history.new_lines import COMMIT_HOLES, Added, new_lines
from fimbeam.transforms.read.history.surroundings import Imports, Surroundings, in_turns
from fimbeam.transforms.read.repository_files import RepositoryFiles
from fimbeam.transforms.read.source import File
from fimbeam.transforms.staging.additions import Addition
from fimbeam.transforms.staging.batch import Batch, Step, run_steps
from fimbeam.transforms.staging.phrases import letters
from fimbeam.transforms.syntax.lines import TEXT_LANGUAGES, Lines

_NEAR_BYTES, _NEAR_FILES = 48 * KIB, 12
_REMEMBERED_FILES = 1024


class LaterCommits:
    def __init__(self, files: RepositoryFiles, steps: Sequence[Step]) -> None:
        self._files, self._steps, self._repository = files, steps, files.repository
        self._imports = Imports()
        self._curated = lru_cache(_REMEMBERED_FILES)(self._curate)

    def additions(self, cut: str, holes: int, seed: int) -> Iterator[tuple[Addition, list[Document]]]:
        """Each with its own file and those near it. They come by folder, so that those in a row share files."""
        cut_off = self._files.settings.cut_off_seconds or 0
        sample = new_lines(self._repository, cut, cut_off, holes, seed, self._contents(cut) if cut else ())
        chosen: list[tuple[str, File, Addition]] = []
        for commit, changes in sample.items():
            own = list(self._of_commit(commit, changes, min(holes, COMMIT_HOLES)))
            chosen += own
            holes -= sum(addition.holes for *_, addition in own)
        for path, _ in Tree(self._repository, self._repository.tip).walk():
            self._imports.note(path)
        surroundings = Surroundings(self._files.repo, self._imports)
        for path, file, addition in sorted(chosen, key=lambda it: (dirname(it[0]), it[0])):
            imported = surroundings.imported(path)
            near = self._fitting(addition.commit, in_turns(imported, surroundings.neighbours(path)))
            ids = {other: document.id for other, document in near.items()}
            placed = replace(addition, imported=[ids[it] for it in imported if it in ids], near=list(ids.values()))
            yield placed, list(filter(None, [self._curated(file), *near.values()]))

    def _of_commit(self, commit: str, changes: list[Added], holes: int) -> Iterator[tuple[str, File, Addition]]:
        """A line of new code gives one hole at most. The first file that has enough takes all of the commit's."""
        for added in changes:
            file = holes and any(map(added.lines.get, added.new)) and self._files.at(commit, added.path)
            if not file or not (document := self._curated(file)) or document.language in TEXT_LANGUAGES:
                continue
            lines, new = _in_curated(added, stored := self._repository.read(file.stamp), document)
            if own := min(int(Lines(document.text.encode(), document.language).has_code[new].sum()), holes):
                self._imports.note(added.path, stored)
                yield added.path, file, Addition(commit, document.id, lines, new, own)
                holes -= own

    def _fitting(self, commit: str, paths: Iterator[str]) -> dict[str, Document]:
        """Those that the commit has and curation keeps, while there is room."""
        near: dict[str, Document] = {}
        room = _NEAR_BYTES
        for path in dict.fromkeys(paths):
            if (file := self._files.at(commit, path)) and file.size <= room and (document := self._curated(file)):
                near[path] = document
                room -= file.size
            if len(near) == _NEAR_FILES or room < KIB:
                break
        return near

    def _curate(self, file: File) -> Document | None:
        """It is a batch of its own, since a step may change its name."""
        return next(iter(run_steps(self._steps, Batch().holding([self._files.document(file)])).documents), None)

    def _contents(self, commit: str) -> Iterator[bytes]:
        """Of all that may be code, even what curation rejects. Their imports are noted on the way."""
        for path, file in self._files.walk(commit):
            if not screen(file, self._files.settings):
                self._imports.note(path, data := self._repository.read(file.stamp))
                yield data


def _in_curated(added: Added, stored: bytes, document: Document) -> tuple[dict[int, bytes], list[int]]:
    """The added lines and the new ones by their numbers in the curated text, without those that curation changed.

    It may have taken out a header or a key of several lines, after which lines count from the file's end.
    """
    curated = document.text.encode().split(b"\n")
    shift = len(curated) - 1 - stored.count(b"\n")
    places = {
        number: place
        for number, line in added.lines.items()
        for place in (number + shift, number)
        if 0 <= place < len(curated) - (not curated[-1]) and letters(curated[place]) == line
    }
    lines = {place: added.lines[number] for number, place in places.items()}
    return lines, sorted({places[number] for number in added.new if number in places})
