"""A user's own answers: the prompts that they are made from, and the file that brings them back."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator

import msgspec

from fimbeam.pipeline.evaluation.answers import Answer, ended
from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import Rejection, RequestError, counted
from fimbeam.transforms.read.text import decode

_IDS_NAMED = 3


def write_prompts(path: str, held_out: HeldOut) -> int:
    """Returns how many it wrote. Like the data set's own JSON Lines, it leaves out those with no text form."""
    records = [
        {
            "id": hole.id,
            "prompt": held_out.prompt_text(hole),
            "prompt_ids": hole.prompt.tolist(),
            **({"before": hole.region.before} if hole.region else {"prefix": hole.prefix, "suffix": hole.suffix}),
            **{name: getattr(hole, name) for name in ("repo", "path", "language")},
        }
        for hole in held_out.holes
        if hole.has_text_form
    ]
    try:
        storage.write(path, msgspec.json.Encoder().encode_lines(records))
    except OSError as error:
        raise RequestError(f"Cannot write {path}: {error.strerror}. Give --prompts another file.") from None
    return len(records)


def read_predictions(path: str, held_out: HeldOut) -> dict[str, Answer]:
    """By id, for the holes that are scored."""
    listed = list(_answers_in(path))
    answers = {answer.id: answer for answer in listed}
    if repeated := [name for name, count in Counter(answer.id for answer in listed).items() if count > 1]:
        raise RequestError(f"{path} repeats {_named(repeated)}. Keep one answer for each.")
    unscored = answers.keys() - {hole.id for hole in held_out.holes}
    if unscored and (unknown := unscored - held_out.all_ids()):
        raise RequestError(
            f"{path} has {_named(unknown)} that {held_out.split}/ lacks. "
            "It may be for another split or an earlier build. --prompts writes the ids that are scored."
        )
    if missing := [hole.id for hole in held_out.holes if hole.has_text_form and hole.id not in answers]:
        raise RequestError(
            f'{path} lacks {_named(missing)}. Answer every example, with "" for no suggestion, '
            "or score the first ones with --limit."
        )
    controls = held_out.tokenizer.controls
    return {hole.id: ended(answers[hole.id], hole, controls) for hole in held_out.holes if hole.id in answers}


def parse_answer(line: str | bytes) -> Answer:
    """Raises `ValueError`. Python's parser also takes the NaN that its own writer may have put in another key."""
    answer = msgspec.convert(json.loads(line), Answer)
    if answer.completion is None and not answer.left_out:
        raise ValueError('its completion is null, and no suggestion is ""')
    return answer


def _answers_in(path: str) -> Iterator[Answer]:
    try:
        text = decode(storage.read(path) if storage.is_remote(path) else _local_bytes(path))
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise RequestError(f"Cannot read {path}: {error.strerror or 'No such file'}. Check the path.") from None
    except Rejection:
        raise RequestError(f"{path} is not text. Save it as JSON Lines, with an id and a completion.") from None
    # `splitlines` would also split at characters that JSON allows inside a string.
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        try:
            if line.strip():
                yield parse_answer(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise RequestError(
                f'Line {number} of {path} is no prediction ({cause}). Give each line an "id" and a "completion".'
            ) from None


def _local_bytes(path: str) -> bytes:
    """Without seeking, since it may be a pipe."""
    with open(path, "rb") as file:
        return file.read()


def _named(ids: Collection[str]) -> str:
    shown = [repr(name[:80]) for name in sorted(ids)[:_IDS_NAMED]] + ["..."] * (len(ids) > _IDS_NAMED)
    return f"{counted(len(ids), 'id')} ({', '.join(shown)})"
