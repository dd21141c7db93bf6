"""What the objectives share whose examples are an editor's prompt and the answer to it."""

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.dataset.rows import IGNORED, PROMPT_LENGTHS
from fimbeam.transforms.objectives.base import Malformed
from fimbeam.transforms.objectives.settings import ExampleSpec
from fimbeam.transforms.objectives.text import join
from fimbeam.transforms.tokenizers.base import Tokenizer

_SHORTEST_ROW = 128


def check_room(spec: ExampleSpec) -> None:
    if spec.examples.sequence_length < _SHORTEST_ROW:
        raise RequestError(f"An editor's prompt needs a --sequence-length of at least {_SHORTEST_ROW}.")


def check_line_ends(tokenizer: Tokenizer) -> None:
    if not tokenizer.keeps_line_ends:
        raise RequestError("This tokenizer loses line ends, so its model could not write code. Choose another.")


def prompt_and_answer(example: Example) -> dict[str, Ids]:
    start = int(example.extras[PROMPT_LENGTHS.name][0])
    return {"prompt": example.input_ids[:start], "completion": example.input_ids[start:-1]}


def learnt_answer(example: Example, end: int, name: str) -> Ids:
    """Raises `Malformed` unless the loss falls on that and the end token alone."""
    ids, answer = example.input_ids, prompt_and_answer(example)["completion"]
    learnt = join(answer, [end])
    if not np.array_equal(example.extras["labels"], join([IGNORED] * (len(ids) - len(learnt)), learnt)):
        raise Malformed(f"its labels are not its {name} and its end token")
    if ids[-1] != end:
        raise Malformed("it does not end with the end token")
    return answer
