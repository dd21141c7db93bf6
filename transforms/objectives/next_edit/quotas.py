"""How many examples are edits that can be foreseen, guesses, and no edit at all."""

from collections.abc import Mapping

from fimbeam.transforms.objectives.next_edit.moment import GUESS, NO_EDIT

FORESEEN = "foreseen"
_EDITS_PER_PAUSE, _MOST_EDITS_PER_PAUSE = 4, 9
_FORESEEN_PER_GUESS = 9
_FEW_EDITS, _FEW_ASKED_FOR = 40, 400
"""A small history makes up so many with guesses."""


def quotas(offered: Mapping[str, int], asked: int, fills_up: bool) -> dict[str, int]:
    foreseen, guesses, pauses = (offered.get(group, 0) for group in (FORESEEN, GUESS, NO_EDIT))
    if fills_up:
        usable = min(foreseen + guesses, max(2 * foreseen, _FEW_ASKED_FOR))
    else:
        usable = min(foreseen + guesses, max(foreseen + foreseen // _FORESEEN_PER_GUESS, _FEW_EDITS))
    pauses = min(pauses, round(min(usable / _EDITS_PER_PAUSE, asked / (_EDITS_PER_PAUSE + 1))))
    edits = min(usable, asked - pauses, max(pauses, 1) * _MOST_EDITS_PER_PAUSE)
    guesses = min(guesses, max(edits - foreseen, edits // (_FORESEEN_PER_GUESS + 1)))
    return {FORESEEN: edits - guesses, GUESS: guesses, NO_EDIT: pauses}
