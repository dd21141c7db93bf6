"""The contents of a `tokenizer.json`, and the variants of it that encode text. Big parts stay unparsed until used."""

from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import compress
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

Step = dict[str, Any]
SPACE_MARK = "▁"
_Id = Annotated[int, Meta(ge=0, lt=1 << 24)]


class Added(Struct, frozen=True):
    id: int
    content: str
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = False
    special: bool = False


class Definition(Struct, frozen=True, kw_only=True, dict=True):
    version: str = "1.0"
    truncation: Step | None = None
    padding: Step | None = None
    added_tokens: tuple[Added, ...] = ()
    normalizer: Step | None = None
    pre_tokenizer: Step | None = None
    post_processor: Step | None = None
    decoder: Step | None = None
    model: dict[str, Raw]

    @classmethod
    def parse(cls, data: bytes | str) -> Self:
        return msgspec.json.decode(data, type=cls)

    def to_json(self) -> bytes:
        return msgspec.json.encode(self)

    def option(self, name: str) -> Any:
        """A field of the model; None if it has none."""
        return msgspec.json.decode(self.model.get(name, b"null"))

    def with_options(self, **options: Any) -> Self:
        return replace(self, model=self.model | {name: Raw(msgspec.json.encode(it)) for name, it in options.items()})

    @cached_property
    def pieces(self) -> Mapping[str, int]:
        """The model's own vocabulary, without the added tokens."""
        return _pieces(bytes(self.model["vocab"]))

    @cached_property
    def vocabulary(self) -> Mapping[str, int]:
        return {**self.pieces, **{token.content: token.id for token in self.added_tokens}}

    @cached_property
    def size(self) -> int:
        return max(0, *self.pieces.values(), *(token.id for token in self.added_tokens)) + 1

    @property
    def merges(self) -> Iterator[tuple[str, str]]:
        return map(_pair, self._stated_merges())

    def merges_into(self, pieces: Container[str]) -> list[tuple[str, str]]:
        """Those that make one of the pieces. Where these are few, it takes a fraction of the time of `merges`."""
        stated = self._stated_merges()
        made = (it.replace(" ", "") if isinstance(it, str) else it[0] + it[1] for it in stated)
        return list(map(_pair, compress(stated, map(pieces.__contains__, made))))

    def _stated_merges(self) -> list[str | tuple[str, str]]:
        return msgspec.json.decode(self.model.get("merges", b"[]"), type=list[str | tuple[str, str]])

    def check(self) -> None:
        """Raises `ValueError` for merges that the reference would refuse, in a fraction of its time."""
        pieces = self.pieces
        if not self.is_plain_bpe:
            return
        for left, right in self.merges:
            if left not in pieces or right not in pieces or left + right not in pieces:
                raise ValueError(f"the vocabulary lacks a piece of the merge {left!r} {right!r}")

    @property
    def is_plain_bpe(self) -> bool:
        """Whether a merged piece is spelt as its two parts together."""
        affixed = self.option("continuing_subword_prefix") or self.option("end_of_word_suffix")
        return "merges" in self.model and not affixed

    @property
    def is_byte_level(self) -> bool:
        return self.is_plain_bpe and any(step["type"] == "ByteLevel" for step in steps(self.pre_tokenizer))

    def with_added(self, tokens: Iterable[Added]) -> Self:
        """With these as its added tokens, numbered as `tokenizers` numbers them whatever ids a file states."""
        numbered: dict[str, Added] = {}
        free = len(self.pieces)
        for token in tokens:
            if token.content not in numbered:
                index = self.pieces.get(token.content, free)
                free = max(free, index + 1)
                numbered[token.content] = replace(token, id=index)
        return replace(self, added_tokens=tuple(numbered.values()))

    def for_text(self, controls: Mapping[str, int]) -> Self:
        """A variant in which no text gives a control id, but for the unknown token where a character has no other."""
        ordinary = tuple(token for token in self.added_tokens if token.content not in controls)
        plain = replace(self, added_tokens=ordinary, post_processor=None)
        # Pre-tokenizers split at a space or replace it, so no word is ever looked up under these names.
        hidden = {piece: f"\0 {index}" for piece, index in controls.items() if piece in self.pieces}
        if not hidden:
            return plain
        if "merges" in self.model:
            merges = [pair for pair in self.merges if hidden.keys().isdisjoint((*pair, "".join(pair)))]
            plain = plain.with_options(merges=merges)
            if not self.option("ignore_merges"):
                return plain
        hidden.pop(self.option("unk_token"), None)
        vocab = self.option("vocab")
        if isinstance(vocab, dict):
            return plain.with_options(vocab={hidden.get(piece, piece): index for piece, index in vocab.items()})
        return plain.with_options(vocab=[(hidden.get(piece, piece), score) for piece, score in vocab])

    @cached_property
    def continued(self) -> Self:
        """A variant that puts no space before a text and takes none off. It is this very object if that is so now."""
        changed = replace(
            self,
            normalizer=_without_space(self.normalizer),
            pre_tokenizer=_without_space(self.pre_tokenizer),
            decoder=_without_space(self.decoder),
        )
        same = (changed.normalizer, changed.pre_tokenizer) == (self.normalizer, self.pre_tokenizer)
        return self if same else changed


def _pair(merge: str | tuple[str, str]) -> tuple[str, str]:
    left, right = merge.split(" ") if isinstance(merge, str) else merge
    return left, right


@lru_cache(maxsize=4)
def _pieces(data: bytes) -> Mapping[str, int]:
    """Cached, since a definition's variants have the same vocabulary."""
    vocab = msgspec.json.decode(data, type=dict[str, _Id] | list[tuple[str, float]])
    if isinstance(vocab, dict):
        return vocab
    return {piece: index for index, (piece, _) in enumerate(vocab)}


def steps(step: Step | None) -> list[Step]:
    """A normalizer, pre-tokenizer, post-processor or decoder as a flat list."""
    if step is None:
        return []
    if step["type"] != "Sequence":
        return [step]
    return [inner for part in step[_parts_key(step)] for inner in steps(part)]


def _parts_key(sequence: Step) -> str:
    return next(key for key in sequence if key != "type")


def _without_space(step: Step | None) -> Step | None:
    if step is None:
        return None
    match step:
        case {"type": "Sequence"}:
            key = _parts_key(step)
            return step | {key: list(filter(None, map(_without_space, step[key])))}
        case {"type": "Prepend"} | {"type": "Strip", "content": " "}:
            return None
        case {"type": "Metaspace"} if step.get("prepend_scheme") != "never":
            kept = {key: value for key, value in step.items() if key != "add_prefix_space"}
            return kept | {"prepend_scheme": "never"}
        case {"type": "ByteLevel"}:
            return step | {"add_prefix_space": False}
    return step
