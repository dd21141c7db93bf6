"""What the examples of a build from commits are like, for the summary and the report."""

from collections.abc import Iterator

from fimbeam.pipeline.report.holes import Figure
from fimbeam.transforms.dataset.manifest import Manifest
from fimbeam.transforms.objectives.next_edit.moment import GUESS, NO_EDIT

_KINDS = {
    "repeat": ("a repeated change", "Make an earlier change once more"),
    "name": ("a name carried on", "Carry a new name on, or take an old one out"),
    "import": ("an import", "Import a name just used, or drop an import"),
    "removal": ("a use removed", "Remove a use of what is gone"),
    "echo": ("a line like another", "Finish a line as an earlier one ends"),
    GUESS: ("a guess", "Finish a line that the history does not give"),
    "uniform": ("any changed line", "Go on from any changed line"),
    NO_EDIT: ("no edit", "Need no edit"),
    "file": ("whole files", "Have the whole file"),
    "window": ("parts of files", "Have the lines around the change"),
}


def edit_figures(manifest: Manifest) -> Iterator[Figure]:
    kinds = manifest["counts"]["spans"]
    for kind, (label, title) in _KINDS.items():
        if kind in kinds:
            yield Figure(f"  {label}", title, f"{kinds[kind] / sum(kinds.values()):.1%}")


def edit_concerns(manifest: Manifest) -> Iterator[str]:
    kinds = manifest["counts"]["spans"]
    edits = sum(kinds.values()) - kinds.get(NO_EDIT, 0)
    if 3 * kinds.get(GUESS, 0) > edits:
        yield (
            f"{kinds[GUESS] / edits:.0%} of the edits do not follow from their history, and teach a model to guess. "
            "Add repositories with more commits."
        )
