"""The split that is scored: `test/`, or else `validation/`."""

import sys
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from fimbeam.pipeline.evaluation.holes import QUESTIONS, Hole, Question
from fimbeam.pipeline.inspection.built import Built, reading
from fimbeam.pipeline.inspection.examples import whole_examples
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Example
from fimbeam.transforms.dataset.manifest import TEST, files_in, read_manifest
from fimbeam.transforms.dataset.reader import Dataset
from fimbeam.transforms.dataset.rows import examples_in
from fimbeam.transforms.objectives.text_form import TextForm

_SPARE_TOKENS = 64
"""For an edit that is longer than the real one. It is wrong, but should be read whole."""


class HeldOut:
    def __init__(self, folder: str, limit: int | None = None) -> None:
        self.split = _split_to_score(folder)
        self._rows = Dataset(folder, self.split)
        self._built = Built(folder, self._rows.manifest)
        self.has_edits = self._built.recipe.of_commits
        self.unit = "commit" if self.split == TEST or self.has_edits else "file"
        """What `Hole.group` is."""
        self._objective_name = self._built.recipe.examples.objective
        if self._objective_name not in QUESTIONS:
            raise RequestError(
                f"{folder} has the {self._objective_name} objective, whose examples have no hole to fill. "
                f"Build it with one of these: --objective {', '.join(QUESTIONS)}."
            )
        self.tokenizer = self._built.objective.tokenizer
        self._text_form = TextForm(self._built.objective)
        with reading(f"{self.split}/"):
            self.holes = self._first_holes(min(limit or sys.maxsize, sys.maxsize))
        if not self.holes:
            raise RequestError(
                f"{self.split}/ of {folder} has no example with a hole. Hold out more, or raise fim.rate."
            )

    @property
    def token_limit(self) -> int:
        """The same for every hole, with room for the longest middle and its end token."""
        recipe, longest = self._built.recipe, max(hole.middle_tokens for hole in self.holes)
        if self._objective_name == "completion":
            allowed = min(recipe.completion.middle_tokens, recipe.examples.sequence_length // 2)
            return max(allowed, longest) + 1
        if self.has_edits:
            return longest + _SPARE_TOKENS
        return longest + 1

    @property
    def checksums(self) -> list[str]:
        """Of all that decides the prompts."""
        folders = (self.split, f"provenance/{self.split}", "tokenizer")
        return [file["sha256"] for folder in folders for file in files_in(self._built.manifest, folder)]

    def controls_in_prompts(self) -> list[str]:
        """Their spellings, without the start token, for which each model has its own."""
        used = set(np.concatenate([hole.prompt for hole in self.holes]).tolist()) - {self.tokenizer.roles.get("start")}
        return [spelling for spelling, index in self.tokenizer.controls.items() if index in used]

    def prompt_text(self, hole: Hole) -> str:
        """As the JSON Lines have it."""
        has_start = hole.prompt[0] == self.tokenizer.roles.get("start")
        return self.tokenizer.decode(hole.prompt[int(has_start) :].tolist())

    def all_ids(self) -> set[str]:
        """Also of the examples that are not scored."""
        with reading(f"{self.split}/"):
            return {example.id for example, _ in self._examples()}

    def _examples(self) -> Iterator[tuple[Example, Mapping[str, Any] | None]]:
        """Each with its row, if that says where it comes from."""
        columns = self._built.columns
        if self.split == TEST:
            return ((example, row) for row in self._rows for example in examples_in(row, columns))
        return ((placed.example, None) for placed in whole_examples(enumerate(self._rows), columns))

    def _first_holes(self, count: int) -> list[Hole]:
        ask, objective = QUESTIONS[self._objective_name], self._built.objective
        asked = ((example, question, row) for example, row in self._examples() if (question := ask(objective, example)))
        taken = list(islice(asked, count))
        index = self._built.documents([example.pieces[-1].document_id for example, _, row in taken if not row])
        return [
            self._hole(example, question, row or index[example.pieces[-1].document_id])
            for example, question, row in taken
        ]

    def _hole(self, example: Example, question: Question, origin: Mapping[str, Any]) -> Hole:
        return Hole(
            example.id,
            **question._asdict(),
            middle_tokens=len(self.tokenizer.encode(question.middle, continuation=True)),
            has_text_form=self._text_form.texts(example) is not None,
            kind=example.pieces[-1].span_kind,
            repo=origin["repo"],
            path=origin["path"],
            language=origin["language"],
            commit=origin.get("commit", ""),
        )


def _split_to_score(folder: str) -> str:
    manifest = read_manifest(folder)
    if files_in(manifest, TEST):
        return TEST
    if "validation" in manifest["counts"]["splits"]:
        return "validation"
    raise RequestError(f"{folder} has no test/ and no validation/. Build it with --cut-off DATE, or with --validation.")
