"""Which prompt a model can be given, and that prompt in its own tokens."""

from collections.abc import Callable
from itertools import groupby

from fimbeam.pipeline.evaluation.answers import Form
from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.pipeline.evaluation.holes import Hole
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.presets import PRESETS

_KNOWN_SENTINELS = sorted({it.spellings["fim_suffix"] for it in PRESETS.values() if "fim_suffix" in it.spellings})


def choose_form(name: str, held_out: HeldOut, same_text_ids: bool, id_of: Callable[[str], int | None]) -> Form:
    """`id_of` gives the model's id for a spelling, if that is one token."""
    ours = held_out.tokenizer
    theirs = {spelling: id_of(spelling) for spelling in held_out.controls_in_prompts()}
    lacking = [spelling for spelling, index in theirs.items() if index is None]
    if not lacking:
        return "ids" if same_text_ids and theirs.items() <= ours.controls.items() else "text"
    if not held_out.has_edits:
        sentinels = [ours.tokens[ours.role("fim_suffix")], *_KNOWN_SENTINELS]
        if all(id_of(spelling) is None for spelling in sentinels):
            return "prefix"
    raise RequestError(
        f"The tokenizer of {name} is not the data set's, and lacks {', '.join(lacking)}, which the prompts hold. "
        "Build the data set with that model's tokenizer."
    )


def prompt_ids(hole: Hole, form: Form, ours: Tokenizer, theirs: Tokenizer) -> list[int]:
    ids: list[int] = hole.prompt.tolist()
    if form == "ids":
        return ids
    start = [theirs.roles["start"]] if "start" in theirs.roles else []
    if form == "prefix":
        # A model needs one token at least, and the end token stands before every document.
        return start + theirs.encode(hole.prefix).tolist() or [theirs.roles.get("end", 0)]
    return start + _translated(ids[1:] if ids[0] == ours.roles.get("start") else ids, ours, theirs)


def _translated(ids: list[int], ours: Tokenizer, theirs: Tokenizer) -> list[int]:
    """Run by run, so that code which spells a control token stays text."""
    translated: list[int] = []
    for is_control, run in groupby(ids, set(ours.controls.values()).__contains__):
        if is_control:
            translated += theirs.to_ids(ours.to_tokens(run))
        else:
            translated += theirs.encode(ours.decode(run, continuation=True), continuation=True).tolist()
    return translated
