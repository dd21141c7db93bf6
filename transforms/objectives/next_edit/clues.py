"""Tells whether a step follows from those just before it, and how."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from fimbeam.transforms.objectives.next_edit.steps import CommitStep, Swap, names_in
from fimbeam.transforms.syntax.lines import TEXT_LANGUAGES

_FEW_LINES, _FEW_SWAPS, _FEW_TOKENS = 6, 3, 6
_QUOTES = set("\"'`")
_TELLING_LETTERS = 4


class Clue(NamedTuple):
    kind: str
    distance: int
    """How many steps back it lies."""


def clue_for(step: CommitStep, recent: Sequence[CommitStep]) -> Clue | None:
    """`recent` has the latest step first."""
    if max(len(step.hunk.removed), len(step.hunk.added)) > _FEW_LINES or not step.swaps:
        return None
    for kind, follows in _SIGNS.items():
        for distance, earlier in enumerate(recent, 1):
            if follows(step, earlier):
                return Clue(kind, distance)
    return None


def _repeats(step: CommitStep, earlier: CommitStep) -> bool:
    """The same tokens are swapped again, as in a rename or a new argument at one more call."""
    if not set(step.swaps) <= set(earlier.swaps) or not step.words:
        return False
    if not (step.hunk.removed and step.hunk.added):
        return True
    # Where no name goes, it takes one that stays to show the place.
    return all(names_in(list(gone)) for gone, _ in step.swaps) or _shares_place(step, earlier)


def _carries_name(step: CommitStep, earlier: CommitStep) -> bool:
    """A line that mentions what was just changed gains or loses the same names, as a caller does a parameter."""
    if not (step.hunk.removed and step.hunk.added) or step.is_import or not all(map(_is_small, step.swaps)):
        return False
    came, went = (names_in([token for swap in step.swaps for token in swap[side]]) for side in (1, 0))
    is_same = bool(came or went) and came <= earlier.new_words and went <= earlier.lost_words
    if not is_same or len(set(step.swaps)) > _FEW_SWAPS:
        return False
    # Nothing else may be new in it: no value, operator or keyword that the earlier step did not bring too.
    brought = {token for _, new in earlier.swaps for token in new} | {","}
    is_known = all(brought.issuperset(new) and not _QUOTES.intersection(new) for _, new in step.swaps)
    return is_known and (bool(came and went) or _shares_place(step, earlier))


def _imports(step: CommitStep, earlier: CommitStep) -> bool:
    """A name that was just used is imported, or one that was just given up no longer is."""
    if not step.is_import or earlier.is_import or earlier.change is not step.change:
        return False
    if step.hunk.added:
        return len(step.hunk.added) == 1 and not step.lost_words - earlier.lost_words and _is_used(step, earlier)
    return len(step.hunk.removed) == 1 and bool(step.lost_words & earlier.lost_words)


def _is_used(step: CommitStep, earlier: CommitStep) -> bool:
    if step.hunk.removed:
        return bool(step.new_words or step.lost_words) and step.new_words <= earlier.new_words
    return bool(step.new_words & earlier.new_words)


def _removes_use(step: CommitStep, earlier: CommitStep) -> bool:
    """A line goes that uses a name which has just gone from the whole file."""
    if step.hunk.added or len(step.hunk.removed) > 1 or step.is_import or step.change.language in TEXT_LANGUAGES:
        return False
    gone = (name for name in step.old_words & earlier.lost_words if len(name) > _TELLING_LETTERS)
    return any(name not in earlier.change.text and name not in step.change.text for name in gone)


def _shares_place(step: CommitStep, earlier: CommitStep) -> bool:
    kept = step.old_words & step.added_words & earlier.old_words
    return any(len(name) >= _TELLING_LETTERS for name in kept)


def _is_small(swap: Swap) -> bool:
    return max(map(len, swap)) <= _FEW_TOKENS


_SIGNS: dict[str, Callable[[CommitStep, CommitStep], bool]] = {
    "repeat": _repeats,
    "import": _imports,
    "name": _carries_name,
    "removal": _removes_use,
}


def echoed(tokens: list[str], history: list[str]) -> int:
    """How many of the last tokens each follow the two before them as they last did in the history."""
    following = {}
    for first, second, third in zip(history, history[1:], history[2:], strict=False):
        following[first, second] = third
    backwards = zip(tokens[-3::-1], tokens[-2::-1], tokens[::-1], strict=False)
    return sum(1 for _ in takewhile(lambda it: following.get(it[:2]) == it[2], backwards))
