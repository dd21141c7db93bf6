"""A SentencePiece model with GLM's commands after it, encoded by `sentencepiece` itself so that the ids are its own."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import sentencepiece

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.tokenizers.base import Offsets, Tokenizer
from fimbeam.transforms.tokenizers.bpe.losses import WHITESPACE
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.wordpiece_glm.table import commands, ids_after_pieces

_MODEL = "tokenizer.model"
_ADDED = "added.json"
# A protocol buffer's later fields win, so a model that ends in this has normalizer_spec.add_dummy_prefix = false.
_NO_LEADING_SPACE = b"\x1a\x02\x18\x00"


class _Added(msgspec.Struct):
    roles: dict[str, str]
    ids: dict[str, int]
    """Of two strings with one id, it decodes as the later."""


class PieceTokenizer(Tokenizer):
    family = "glm"
    engine = f"sentencepiece {sentencepiece.__version__}"

    def __init__(self, processor: Any, added: _Added, settings: TokenizerSettings) -> None:
        if settings.dropout:
            raise RequestError("tokenizer.dropout does not work with GLM over a SentencePiece model. Set it to 0.")
        self._processor, self._added, self._settings = processor, added, settings
        self.preset = self.preset.stating(settings.layout)
        ids = list(range(processor.get_piece_size()))
        pieces = dict(zip(processor.id_to_piece(ids), ids, strict=True))
        self.vocabulary = added.ids | pieces
        self.tokens = {index: token for token, index in [*pieces.items(), *added.ids.items()]}
        self.size = max(self.tokens) + 1
        self.roles = {role: added.ids[string] for role, string in added.roles.items()}
        self._is_byte = np.array(processor.is_byte(ids))
        self._controls = {*added.ids.values(), *np.flatnonzero(processor.is_control(ids)).tolist()}
        keeps_whitespace = self.decode(self.encode(WHITESPACE)) == WHITESPACE
        losses = {
            "whitespace": not keeps_whitespace,
            "what its normalizer changes": "ﬁA" not in processor.normalize("ﬁA"),
            "characters that its vocabulary lacks": not self._is_byte.any(),
            "a literal ▁ (U+2581) becomes a space": True,
        }
        self.loses = "; ".join(loss for loss, applies in losses.items() if applies)
        self.notes = () if keeps_whitespace else ("This model loses whitespace, and so the layout of code.",)

    @classmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        processor = _read_model(Path(settings.name))
        strings = commands("sentencepiece", settings)
        ids = ids_after_pieces(strings, processor.get_piece_size(), settings.glm_10b)
        return cls(processor, _Added(strings, ids), settings)._with_named_roles()

    @classmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        added = msgspec.json.decode((folder / _ADDED).read_bytes(), type=_Added)
        return cls(_read_model(folder / _MODEL), added, settings)._with_named_roles()

    def _with_named_roles(self) -> Self:
        named = self._settings.named_roles(self._added.ids)
        missing = [string for string in named.values() if string not in self._added.ids]
        if missing and not self._settings.add_sentinels:
            raise RequestError(f"No command is {', '.join(missing)}. Check tokenizer.roles, or use --add-sentinels.")
        return self if named.items() <= self._added.roles.items() else self.extended(named)

    def save(self, folder: Path) -> None:
        (folder / _MODEL).write_bytes(self._processor.serialized_model_proto())
        (folder / _ADDED).write_bytes(msgspec.json.format(msgspec.json.encode(self._added)) + b"\n")

    def extended(self, spellings: Mapping[str, str]) -> Self:
        new = dict.fromkeys(string for string in spellings.values() if string not in self._added.ids)
        ids = self._added.ids | {string: index for index, string in enumerate(new, self.size)}
        return type(self)(self._processor, _Added(self._added.roles | dict(spellings), ids), self._settings)

    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        return np.array(self._processor_for(text, continuation).encode(text), np.int32)

    def encode_with_ends(
        self, text: str, *, continuation: bool = False, seed: int | None = None
    ) -> tuple[Ids, Offsets]:
        data = text.encode()
        encoded = self._processor_for(text, continuation).encode(data, return_type="offset_mapping")
        ids = np.array(encoded["ids"], np.int32)
        starts, ends = np.array(encoded["offsets"], np.int64).reshape(-1, 2).T
        # A character's first bytes are reported as empty, which would offer a cut between them.
        ends = np.minimum(ends + (self._is_byte[ids] & (starts == ends)), len(data))
        ends[-1:] = len(data)
        return ids, np.maximum.accumulate(ends)

    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        listed = list(map(int, ids))
        self.to_tokens(listed)
        parts: list[str] = []
        for is_control, run in groupby(listed, self._controls.__contains__):
            # The library drops the space of a text's first piece, unless some other piece is put before it.
            before = [self._processor.unk_id()] if continuation or parts else []
            if is_control:
                parts += self.to_tokens(run)
            else:
                parts.append(self._processor.decode([*before, *run]).removeprefix(self._processor.decode(before)))
        return "".join(parts)

    def _processor_for(self, text: str, continuation: bool) -> Any:
        # A model that strips a leading space has only its implicit one to put in its place.
        if not continuation or (text[:1].isspace() and not self._unspaced.normalize(text[0])):
            return self._processor
        return self._unspaced

    @cached_property
    def _unspaced(self) -> Any:
        model = self._processor.serialized_model_proto() + _NO_LEADING_SPACE
        return sentencepiece.SentencePieceProcessor(model_proto=model)


def _read_model(path: Path) -> Any:
    processor = sentencepiece.SentencePieceProcessor()
    try:
        processor.load_from_serialized_proto(path.read_bytes())
    except (OSError, RuntimeError, ValueError):
        raise RequestError(f"{path} is not a SentencePiece model. Give the .model file that training wrote.") from None
    return processor
