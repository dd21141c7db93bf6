"""A row of a data set of commits, such as CommitPack, as a change."""

import re

from fimbeam.transforms.core.change import Change, paired
from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.git.log import is_revert, subject_of

NAMES = {
    "text": ("new_contents",),
    "old_text": ("old_contents",),
    "path": ("new_file",),
    "old_path": ("old_file",),
    "repo": ("repos",),
    "description": ("subject", "message"),
    "commit": ("commit",),
}
"""The columns of each field, which are preferred to the usual ones."""
_HASH = re.compile(r"[0-9a-fA-F]{1,64}")
_MERGE = re.compile(r"Merge (?:branch|pull request|remote|tag|commit)\b")


def first_of(repos: str) -> str:
    """The row lists every fork that has the commit."""
    return repos.partition(",")[0]


def change_of(old: Document | Reject, new: Document | Reject, commit: str, message: str) -> Change | Reject:
    """Anything else in the place of a hash is dropped, since it would not be scrubbed."""
    subject = subject_of(normal_text(message))
    change = paired(old, new, commit=commit if _HASH.fullmatch(commit) else "", description=subject)
    reason = "revert" if is_revert(message) else "merge_commit" if _MERGE.match(subject) else ""
    return change.rejected(reason) if reason and isinstance(change, Change) else change
