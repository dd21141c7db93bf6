"""A whole evaluation: check everything, ask each model in turn, score, and write the page."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fimbeam.pipeline.evaluation.answers import Model
from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.pipeline.evaluation.kept import answered, create, kept_path
from fimbeam.pipeline.evaluation.local import LocalModel
from fimbeam.pipeline.evaluation.page import page
from fimbeam.pipeline.evaluation.predictions import read_predictions
from fimbeam.pipeline.evaluation.scores import Entry, Scores, common_holes, score
from fimbeam.pipeline.evaluation.server import Server
from fimbeam.transforms import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import JobError


class _Pending(NamedTuple):
    model: Model
    path: Path


def evaluate(
    held_out: HeldOut, sources: Sequence[tuple[str, str]], folder: Path, concurrency: int, timeout: float
) -> Scores:
    """Each source is `model`, `server` or `predictions`, and the value of that option."""

    def checked(option: str, value: str) -> Entry | _Pending:
        if option == "predictions":
            return _from_file(value, held_out)
        model = LocalModel(value, held_out) if option == "model" else Server(value, held_out, concurrency, timeout)
        return _Pending(model, kept_path(folder, model, held_out))

    try:
        ready = [checked(*source) for source in sources]
    except JobError as error:
        raise JobError(f"{error} Any answers so far are kept. Run the same command again to resume.") from None
    create(folder)
    entries = [_from_model(*it, held_out) if isinstance(it, _Pending) else it for it in ready]
    holes = common_holes(held_out, entries)
    scores = score(held_out, holes, entries)
    # Named by what it compares, so that runs at the same time do not overwrite each other's.
    path = str(folder / f"scores-{hash64(*(entry.name for entry in entries)) >> 32:08x}.html")
    storage.write(path, page(scores, holes, entries).encode())
    return scores | {"page": path}


def _from_file(path: str, held_out: HeldOut) -> Entry:
    answers = read_predictions(path, held_out)
    return Entry(path, answers, path, "prefix" if any(answer.prefix_only for answer in answers.values()) else None)


def _from_model(model: Model, path: Path, held_out: HeldOut) -> Entry:
    return Entry(model.name, answered(model, held_out, path), str(path), model.form, model.notes)
