"""Finds the lines that people wrote anew after the cut-off, in a random sample of the later commits."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.settings import KIB
from fimbeam.transforms.git.log import Commit, commits, commits_after, is_new_work, reformattings
from fimbeam.transforms.git.patches import FilePatch, Versions, changes, patch_pieces, versions_in, without_hunk_headers
from fimbeam.transforms.git.repository import Repository
from fimbeam.transforms.staging.phrases import Phrases, letters
from fimbeam.transforms.syntax.languages import language_of, needs_text
from fimbeam.transforms.syntax.lines import TEXT_LANGUAGES

COMMIT_HOLES = 5
_COMMIT_FILES, _FILE_LINES = 4, 300
"""No more of a commit is looked at."""
_LARGEST_PATCH = 256 * KIB
"""Nobody types more for one commit."""
_EARLIER_COMMITS = 1000
"""Code that so many commits before the cut-off removed is known when it comes back."""
_MARGIN = 4
"""Many of the sampled lines turn out to be old."""
_CHUNK = 6
_LONG_AGO = -1


class Added(NamedTuple):
    """To one file, by one commit."""

    path: str
    versions: Versions
    lines: dict[int, bytes]
    """The letters of each, by its number from 0."""
    new: list[int]


Sample = dict[str, list[Added]]
"""By commit."""


def new_lines(
    repository: Repository, cut: str, cut_off: int, holes: int, seed: int, old_files: Iterable[bytes]
) -> Sample:
    """Enough for so many holes, in random order. `old_files` are those at the commit `cut`."""
    later = commits_after(repository, cut)
    unwanted = reformattings(repository, repository.tip) | {name for commit in later for name in commit.reverted}
    wanted = [commit.hash for commit in later if is_new_work(commit, cut_off) and commit.hash not in unwanted]
    sample = _sample(repository, sorted(wanted, key=lambda name: hash64(seed, "test", name)), holes * _MARGIN, seed)

    phrases = Phrases(added.lines for files in sample.values() for added in files)
    phrases.look_in((_LONG_AGO, data) for data in old_files)
    times = _times(repository, cut, later)
    changed: set[Versions] = set()
    phrases.look_in(_patches(repository, times, changed))

    for commit, files in sample.items():
        # A change whose very opposite was made too is a revert or was reverted, whatever the messages say.
        lasting = (added for added in files if added.versions[::-1] not in changed)
        sample[commit] = [it._replace(new=phrases.unseen(it.lines, it.new, times[commit])) for it in lasting]
    return sample


def _sample(repository: Repository, names: list[str], holes: int, seed: int) -> Sample:
    sample: Sample = {}
    for commit, changed in changes(repository, names, _LARGEST_PATCH):
        removed = b"".join(letters(line) for change in changed for hunk in change.hunks for line in hunk.removed)
        code = sorted(filter(_is_code, changed), key=lambda change: hash64(seed, "test", commit, change.path))
        files = (_added(change, removed) for change in code)
        sample[commit] = list(islice((it for it in files if any(map(it.lines.get, it.new))), _COMMIT_FILES))
        holes -= min(sum(bool(added.lines[number]) for added in sample[commit] for number in added.new), COMMIT_HOLES)
        if holes <= 0:
            break
    return sample


def _is_code(change: FilePatch) -> bool:
    return bool(change.path) and (language_of(change.path) not in TEXT_LANGUAGES or needs_text(change.path))


def _added(change: FilePatch, removed: bytes) -> Added:
    """What the commit also `removed` was only moved or formatted."""
    lines: dict[int, bytes] = {}
    new = []
    for hunk in change.hunks:
        replaced = letters(b"".join(hunk.removed))
        for number, line in enumerate(map(letters, hunk.added[: _FILE_LINES - len(lines)]), hunk.start):
            lines[number] = line
            if not line or not (line in removed or _is_edit(line, replaced)):
                new.append(number)
    return Added(change.path, change.versions, lines, new)


def _is_edit(line: bytes, replaced: bytes) -> bool:
    """Whether most of it is in the lines that it replaced. A model could recite that part from its training."""
    chunks = [line[start : start + _CHUNK] for start in range(0, len(line), _CHUNK)] if replaced else []
    return 3 * sum(chunk in replaced for chunk in chunks) > 2 * len(chunks)


def _times(repository: Repository, cut: str, later: list[Commit]) -> dict[str, int]:
    """What a revert touches counts as known all along, which also leaves out the commit that it undid."""
    earlier = commits(repository, f"--max-count={_EARLIER_COMMITS}", cut) if cut else ()
    times = {commit.hash: _LONG_AGO for commit in earlier}
    return times | {commit.hash: _LONG_AGO if commit.is_revert else time for time, commit in enumerate(later)}


def _patches(repository: Repository, times: dict[str, int], changed: set[Versions]) -> Iterator[tuple[int, bytes]]:
    for commit, piece in patch_pieces(repository, times):
        changed.update(versions_in(piece))
        yield times[commit], without_hunk_headers(piece)
