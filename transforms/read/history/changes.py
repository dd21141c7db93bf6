"""The stage that reads a share of a history: the files that its commits changed, before and after."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fimbeam.transforms.core.change import in_commit, paired
from fimbeam.transforms.core.document import Reject
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.dataset.manifest import AFTER_CUT_OFF, TEST
from fimbeam.transforms.engine import Inputs, Memo, Output, Tally
from fimbeam.transforms.git.opening import opened, reaching
from fimbeam.transforms.git.touched import Touched, touched_files
from fimbeam.transforms.read.curate import send_part
from fimbeam.transforms.read.history.survey import SHARES, Logged, LogShare
from fimbeam.transforms.read.repositories import UNREACHABLE, address_in
from fimbeam.transforms.read.repository_files import VersionedFiles
from fimbeam.transforms.read.seal import Seal
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.staging.batch import Record, Step, batches_of_groups, run_steps
from fimbeam.transforms.staging.part import PARTS

_MOST_FILES = 30


@dataclass(frozen=True)
class ReadChanges:
    settings: ReadSettings
    seal: Seal
    steps: tuple[Step, ...]
    rates: Mapping[str, float]
    """The share of the commits that is read: for `test`, and for `train` with any that are held out of it."""
    seed: int
    memo: Memo = field(repr=False)
    takes, gives, activity = (SHARES,), (PARTS,), "curate"

    def __call__(self, inputs: Inputs, output: Output) -> None:
        commits = self._commits(self.seal.open(inputs[SHARES][0], LogShare), output.tally)
        for number, batch in enumerate(batches_of_groups(commits, self.settings.batch_bytes, output.tally)):
            output.tally.count("funnel", "read", amount=len(batch.rejects))
            send_part(run_steps(self.steps, batch, self.memo), f"{output.name}-{number}", output)

    def _commits(self, share: LogShare, tally: Tally) -> Iterator[Sequence[Record]]:
        """The records of each."""
        repo, wanted = share.source.files[0].repo, []
        yield share.unreachable
        for commit in share.commits:
            if fault := commit.fault or self._passed_over(commit):
                yield [Reject(repo, "", fault, in_commit(commit.hash))]
            else:
                wanted.append(commit)
        tally.count("commits", "read", amount=len(wanted))
        if not wanted:
            return
        address = address_in(share.source)
        with (
            reaching(address, self.settings.quarantine) as faults,
            opened(address, share.source.files[0].stamp, needs_history=True) as repository,
        ):
            files = VersionedFiles(repository, repo, share.source.input, self.settings)
            touched = touched_files(repository, [commit.hash for commit in wanted], _MOST_FILES)
            yield from (_changes(files, commit, touched[commit.hash]) for commit in wanted)
        yield [Reject(repo, "", UNREACHABLE, cause) for cause in faults]

    def _passed_over(self, commit: Logged) -> str:
        side, reason = (TEST, AFTER_CUT_OFF) if commit.side == TEST else ("train", "sampled_out")
        return "" if Draws(self.seed, "commit", commit.hash).chance(self.rates[side]) else reason


def _changes(files: VersionedFiles, commit: Logged, touched: list[Touched]) -> list[Record]:
    if not touched:
        return [Reject(files.repo, "", "empty", in_commit(commit.hash, "it changes no file"))]
    if len(touched) > _MOST_FILES:
        return [Reject(files.repo, "", "huge_commit", in_commit(commit.hash, f"it changes over {_MOST_FILES} files"))]
    olds = [it.old and files.version(commit.parent, it.old_path, it.old) for it in touched]
    news = [it.new and files.version(commit.hash, it.path, it.new) for it in touched]
    details = {"commit": commit.hash, "time": commit.time, "side": commit.side, "description": commit.subject}
    return [paired(old, new, **details) for old, new in zip(olds, news, strict=True)]
