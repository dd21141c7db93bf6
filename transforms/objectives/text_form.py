"""An example as a line of JSON, for trainers that take text."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import msgspec
import numpy as np
from ahocorasick_rs import AhoCorasick, MatchKind

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Example, Ids
from fimbeam.transforms.objectives.base import Objective
from fimbeam.transforms.objectives.causal import Causal
from fimbeam.transforms.objectives.text import Text
from fimbeam.transforms.tokenizers.base import Tokenizer

_PROBE = Document(
    "shop",
    "cart.py",
    "def total(items):\n    prices = [item.price for item in items]\n    return sum(prices)\n",
    "python",
)
_PROBES = 16


def about(document: Document) -> dict[str, Any]:
    return {"repo": document.repo, "path": document.path, "language": document.language}


class TextForm:
    def __init__(self, objective: Objective) -> None:
        self._objective = objective
        self._tokenizer = tokenizer = objective.tokenizer
        self._start = tokenizer.roles.get("start")
        self._controls = np.array(sorted(tokenizer.controls.values()))
        # Code Llama's sentinels are pieces that begin with the mark of a space, and so text can spell them without it.
        spellings = sorted({spelling.removeprefix("▁") for spelling in tokenizer.controls})
        self._spellings = AhoCorasick(spellings, MatchKind.LeftmostLongest)

    def line(self, example: Example) -> bytes:
        """Empty where the example's text spells a control token, which a trainer would turn into that token."""
        texts = self.texts(example)
        return msgspec.json.encode({"id": example.id, **texts, **example.about()}) + b"\n" if texts else b""

    def texts(self, example: Example) -> dict[str, str] | None:
        sides = self._objective.sides(example)
        texts = {name: self._spelt(ids, name) for name, ids in sides.items()}
        controls = sum(np.isin(self._without_start(ids), self._controls).sum() for ids in sides.values())
        return texts if len(self._spellings.find_matches_as_indexes("".join(texts.values()))) == controls else None

    def _spelt(self, ids: Ids, name: str) -> str:
        return self._tokenizer.decode(self._without_start(ids).tolist(), continuation=name == "completion")

    def _without_start(self, ids: Ids) -> Ids:
        """A trainer's tokenizer adds that."""
        return ids[1:] if len(ids) and ids[0] == self._start else ids


def check_text_form(family: type[Tokenizer]) -> None:
    if not family.cuts_text:
        raise RequestError(f"The {family.family} family's tokens have no text form. Use another --format.")


def text_warnings(objective: Objective, tokenizer_files: Mapping[str, bytes]) -> list[str]:
    """Tries whether a trainer that tokenizes the text, and ends a completion with its end token, gets the rows' ids."""
    tokenizer = objective.tokenizer
    check_text_form(type(tokenizer))
    if "tokenizer.json" not in tokenizer_files or not isinstance(objective, Causal):
        return []
    # Imported here, since the other families do without `tokenizers`.
    from fimbeam.transforms.tokenizers.bpe.reference import as_trainers_encode

    probes = (Text(_PROBE, str(number), 0, tokenizer, objective.spec) for number in range(_PROBES))
    examples = [example for text in probes for example in islice(objective.examples(text), 1)]
    sides = filter(None, map(TextForm(objective).texts, examples))
    end = tokenizer.tokens[tokenizer.role("end")]
    texts = ["".join(it.values()) + end * ("completion" in it) for it in sides]
    if as_trainers_encode(tokenizer_files["tokenizer.json"], texts) == [it.input_ids.tolist() for it in examples]:
        return []
    return [
        "With this tokenizer and layout, a trainer that tokenizes the JSON Lines gets other ids than the model should "
        "see, around the sentinels or the cursor. Train on --format parquet if you can."
    ]
