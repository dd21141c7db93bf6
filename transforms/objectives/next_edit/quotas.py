"""How many examples are edits that can be foreseen, guesses, and no edit at all."""

from collections.abc import Mapping

from fimbeam.transforms.objectives.next_edit.moment import GUESS, NO_EDIT

FORESEEN = "foreseen"
_EDITS_PER_PAUSE, _MOST_EDITS_PER_PAUSE = 4, 9
_FORESEEN_PER_GUESS = 9
_FILLED_EDITS = {False: 40, True: 400}
"""A small history makes up so many with guesses: more of them where a number was asked for."""


def quotas(offered: Mapping[str, int], asked: int, fills_up: bool) -> dict[str, int]:
    foreseen, guesses, pauses = (offered.get(group, 0) for group in (FORESEEN, GUESS, NO_EDIT))
    usable = min(foreseen + guesses, max(foreseen + foreseen // _FORESEEN_PER_GUESS, _FILLED_EDITS[fills_up]))
    pauses = min(pauses, round(min(usable / _EDITS_PER_PAUSE, asked / (_EDITS_PER_PAUSE + 1))))
    edits = min(usable, asked - pauses, max(pauses, 1) * _MOST_EDITS_PER_PAUSE)
    guesses = min(guesses, max(edits - foreseen, edits // (_FORESEEN_PER_GUESS + 1)))
    return {FORESEEN: edits - guesses, GUESS: guesses, NO_EDIT: pauses}
