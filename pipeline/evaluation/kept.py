"""The results folder, and the predictions that are kept there so that no hole is asked twice."""

import fcntl
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from fimbeam.pipeline.evaluation.answers import Answer, Model
from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.pipeline.evaluation.predictions import parse_answer
from fimbeam.pipeline.evaluation.progress import counting
from fimbeam.transforms import storage
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import JobError, RequestError

_VERSION = 1
"""Raise it when a change to prompting or decoding makes kept answers wrong."""


def results_folder(data_set: str, chosen: str | None) -> Path:
    """A build skips a data set's folder, and leaves alone what it did not write there."""
    folder = chosen or storage.join(data_set, "eval")
    if storage.is_remote(folder):
        raise RequestError(f"The results cannot be kept in {folder}. Name a local folder with --results.")
    return Path(folder)


def create(folder: Path) -> None:
    with suppress(OSError):
        folder.mkdir(parents=True)
        # It holds held-out code, which a build of the checkout around it must not read as source.
        (folder / ".gitignore").write_text("*\n")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise RequestError(f"Cannot write to {folder}. Name another folder with --results.")


def kept_path(folder: Path, model: Model, held_out: HeldOut) -> Path:
    """Named by all that decides the answers, so that another model or data set never finds it."""
    digest = hash64(_VERSION, model.identity(), model.form, held_out.token_limit, *held_out.checksums)
    label = re.sub(r"[^\w.]+", "-", model.label, flags=re.ASCII)[-60:].strip("-.")
    return folder / f"{label or 'model'}-{digest:016x}.jsonl"


def answered(model: Model, held_out: HeldOut, path: Path) -> dict[str, Answer]:
    """By id. Asks the model only for what the file lacks, and adds each answer as it comes."""
    with path.open("a+b") as file:
        # A second run of the same model waits here, and then finds the answers.
        fcntl.flock(file, fcntl.LOCK_EX)
        answers = _recovered(file)
        wanted = [hole for hole in held_out.holes if hole.id not in answers]
        try:
            with counting(model.name, len(held_out.holes) - len(wanted), len(held_out.holes)) as count_one:
                for answer in model.answers(wanted):
                    answers[answer.id] = replace(answer, prefix_only=model.form == "prefix")
                    _append(file, [answers[answer.id]])
                    count_one()
        except JobError as error:
            raise JobError(
                f"{error} {len(answers):,} answers are kept in {path}. Run the same command again to resume."
            ) from None
    return answers


def _recovered(file: BinaryIO) -> dict[str, Answer]:
    """Drops a line that a kill tore, and the holes that were left out, since a server may have more room now."""
    file.seek(0)
    lines, answers = file.readlines(), {}
    for line in lines:
        with suppress(ValueError):
            answer = parse_answer(line)
            if line.endswith(b"\n") and not answer.left_out:
                answers[answer.id] = answer
    if len(answers) < len(lines):
        file.truncate(0)
        _append(file, answers.values())
    return answers


def _append(file: BinaryIO, answers: Iterable[Answer]) -> None:
    file.writelines(json.dumps(msgspec.to_builtins(answer)).encode() + b"\n" for answer in answers)
    file.flush()
