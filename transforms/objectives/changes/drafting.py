"""The step in which changes give up their files' texts: each becomes a diff, and the drafts that it offers."""

from dataclasses import replace

from fimbeam.transforms.core.change import Change, by_commit
from fimbeam.transforms.core.errors import one_line
from fimbeam.transforms.engine import Blob
from fimbeam.transforms.objectives.base import objective_class
from fimbeam.transforms.objectives.changes.base import FromCommits
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.staging.changes import drafts_table
from fimbeam.transforms.syntax.diffs import lines_of, unified
from fimbeam.transforms.tokenizers.shipping import shipped_tokenizer


def commits_objective(spec: ExampleSpec) -> type[FromCommits]:
    objective = objective_class(spec)
    assert issubclass(objective, FromCommits)
    return objective


def draft_examples(batch: Batch, spec: ExampleSpec) -> Batch:
    objective, commits = commits_objective(spec), list(by_commit(batch.documents))
    changes = [change for commit in commits for change in commit]
    drafts = [own for commit in commits for own in objective.drafts(commit, spec)]
    diffs = (replace(change, text=_diff(change), old=None, hunks=()) for change in changes)
    return replace(batch.holding(diffs), drafts=drafts_table(changes, drafts))


def _diff(change: Change) -> str:
    old_name = f"a/{one_line(change.old.path)}" if change.old else "/dev/null"
    header = f"commit {change.commit}\n--- {old_name}\n+++ b/{one_line(change.path)}\n"
    return header + unified(change.hunks, lines_of(change.old_text))


def load_commits_objective(spec: ExampleSpec, tokenizer: Blob) -> FromCommits:
    return commits_objective(spec)(shipped_tokenizer(tokenizer), spec)
