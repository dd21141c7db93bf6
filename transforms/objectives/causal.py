"""Left to right, with no transformation."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.objectives.base import Malformed, Objective
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import Text, chunked, join
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.presets import FIM_ROLES


class Causal(Objective):
    has_middles = False
    has_text_form = True

    def __init__(self, tokenizer: Tokenizer, spec: ExampleSpec) -> None:
        super().__init__(tokenizer, spec)
        self.start = [tokenizer.roles["start"]] if "start" in tokenizer.roles else []
        self.end = tokenizer.role("end")
        self._controls = np.array([index for role, index in tokenizer.roles.items() if role in _FRAMING])

    def examples(self, text: Text) -> Iterator[Example]:
        room = self.limit - len(self.start) - 1
        return chunked(text, self.limit, lambda _: room, lambda *place: self.plain(text, *place))

    def plain(self, text: Text, start: int, end: int, chunk: int) -> Example:
        # An end token anywhere but at the file's end would teach the model to stop there.
        ids = join(self.start, text.encode(start, end), [self.end] if end == text.length else [])
        return Example(ids, [text.piece(start, end, chunk)], text.epoch)

    def restore(self, example: Example) -> list[Ids]:
        ids = self.after_start(example.input_ids)
        return [self.only_text(ids[:-1] if len(ids) and ids[-1] == self.end else ids)]

    @property
    def layouts(self) -> Mapping[str, Collection[str]]:
        return {"plain": [""]}

    def after_start(self, ids: Ids) -> Ids:
        if ids[: len(self.start)].tolist() != self.start:
            raise Malformed("it does not begin with the start token")
        return ids[len(self.start) :]

    def only_text(self, ids: Ids) -> Ids:
        if (ids == self._controls[:, None]).any():
            raise Malformed("a control token stands inside its text")
        return ids


_FRAMING = {"start", "end", "pad", *FIM_ROLES, "fim_end", "file_sep", "repo_name", "file_name"}
