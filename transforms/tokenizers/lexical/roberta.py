"""RoBERTa mode: roberta-base's byte BPE cuts the text, and CodeGen's dictionary numbers the pieces."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.bpe.surface import BYTE_SYMBOLS, TO_LATIN_1
from fimbeam.transforms.tokenizers.bpe.tokenizer import BpeTokenizer
from fimbeam.transforms.tokenizers.hub import Model, download
from fimbeam.transforms.tokenizers.lexical.dictionary import UNKNOWN, Dictionary
from fimbeam.transforms.tokenizers.lexical.markers import NAME, join_apart, mark, spell
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

# A folder of its own, so that AutoTokenizer does not take it for the whole and give Hugging Face's ids.
_FOLDER = "roberta"
_HUB_MODEL = Model("FacebookAI/roberta-base", "main")


def read_roberta(beside: Path) -> BpeTokenizer:
    path = beside / _FOLDER
    if not path.is_dir():
        path, _ = download(_HUB_MODEL, BpeTokenizer.hub_files)
    return BpeTokenizer.create(TokenizerSettings(name=str(path)))


class RobertaBpe:
    def __init__(self, bpe: BpeTokenizer, dictionary: Dictionary) -> None:
        if f"{BYTE_SYMBOLS[ord(' ')]}the" not in dictionary.ids:
            raise RequestError("tokenizer.roberta needs a dictionary of RoBERTa's pieces, such as roberta-base-vocab.")
        self._bpe = bpe
        self._ids = np.full(self._bpe.size, UNKNOWN, np.int32)
        for piece, index in self._bpe.vocabulary.items():
            self._ids[index] = dictionary.text_ids.get(piece, UNKNOWN)

    def numbered_by(self, dictionary: Dictionary) -> Self:
        return type(self)(self._bpe, dictionary)

    def save(self, folder: Path) -> None:
        (folder / _FOLDER).mkdir(exist_ok=True)
        self._bpe.save(folder / _FOLDER)

    def encode(self, text: str) -> Ids:
        return self._ids[self._hugging_face_ids(text)]

    def pieces(self, text: str) -> list[str]:
        return self._bpe.to_tokens(self._hugging_face_ids(text).tolist())

    def _hugging_face_ids(self, text: str) -> Ids:
        parts = [
            np.array(self._bpe.to_ids(part), np.int32) if index % 2 else self._bpe.encode(spell(part))
            for index, part in enumerate(NAME.split(text))
        ]
        return np.concatenate(parts)

    def decode(self, pieces: Iterable[str]) -> str:
        runs = (run.translate(TO_LATIN_1).encode("latin-1", "replace") for run in join_apart(pieces))
        return "".join(mark(run.decode(errors="replace")) for run in runs)
