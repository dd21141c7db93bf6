"""From a repository's later commits to additions: new lines in curated files, with the files around them."""

from collections.abc import Iterator

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.git.repository import Repository, Tree
from fimbeam.transforms.read.documents import screen
from fimbeam.transforms.read.history.new_lines import COMMIT_HOLES, Added, new_lines
from fimbeam.transforms.read.history.surroundings import Imports, Surroundings, in_turns
from fimbeam.transforms.read.history.versions import Versions
from fimbeam.transforms.read.repositories import CommitFiles, Snapshot
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.staging.additions import Addition
from fimbeam.transforms.staging.phrases import letters
from fimbeam.transforms.syntax.lines import PROSE, Lines

_NEAR_BYTES, _NEAR_FILES = 128 * KIB, 24


class LaterCommits:
    def __init__(
        self, repository: Repository, repo: str, snapshot: Snapshot, settings: ReadSettings, holes: int, seed: int
    ) -> None:
        self._repository, self._repo, self._number, self._settings = repository, repo, snapshot.input, settings
        imports, cut = Imports(), snapshot.cut.commit
        old_files = self._contents(cut, imports) if cut else ()
        self._sample = new_lines(repository, cut, settings.cut_off_seconds or 0, holes, seed, old_files)
        for path, _ in self._files(repository.tip).walk():
            imports.note(path)
        for added in (added for files in self._sample.values() for added in files):
            imports.note(added.path, repository.read(added.versions[1].decode()))
        self._surroundings = Surroundings(repo, imports)

    @property
    def commits(self) -> list[str]:
        """In random order."""
        return list(self._sample)

    def additions(self, commit: str, most_holes: int, versions: Versions) -> list[Addition]:
        """A line of new code gives one hole at most. The first file that has enough takes all of the commit's."""
        files, left, additions = self._files(commit), min(most_holes, COMMIT_HOLES), []
        for added in self._sample[commit]:
            file = left and any(map(added.lines.get, added.new)) and files.at(added.path)
            if not file or not (document := versions.curated(files, file)) or document.language in PROSE:
                continue
            lines, new = _in_curated(added, self._repository.read(file.stamp), document)
            has_code = Lines(document.text.encode(), document.language).has_code
            if holes := min(int(has_code[new].sum()), left):
                around = self._around(added.path, files, versions)
                additions.append(Addition(commit, document.id, lines, new, holes, *around))
                left -= holes
        return additions

    def _around(self, path: str, files: CommitFiles, versions: Versions) -> tuple[list[str], list[str]]:
        """The ids of the imported files that fit, and of all that do."""
        imported, room = self._surroundings.imported(path), _NEAR_BYTES
        near: dict[str, str] = {}
        for other in dict.fromkeys(in_turns(imported, self._surroundings.neighbours(path))):
            if (file := files.at(other)) and file.size <= room and (document := versions.curated(files, file)):
                near[other] = document.id
                room -= file.size
            if len(near) == _NEAR_FILES:
                break
        return [near[other] for other in imported if other in near], list(near.values())

    def _files(self, commit: str) -> CommitFiles:
        return CommitFiles(Tree(self._repository, commit), self._repo, self._number, self._settings)

    def _contents(self, commit: str, imports: Imports) -> Iterator[bytes]:
        """Of all that may be code, even what curation rejects. Their imports are noted on the way."""
        files = self._files(commit)
        for path, entry in files.walk():
            if not screen(files.file(path, entry), self._settings):
                imports.note(path, data := self._repository.read(entry.hash))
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
