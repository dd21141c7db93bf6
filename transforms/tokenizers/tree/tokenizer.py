"""The tree family: a file's syntax tree in pre-order, with `<REDUCE>` after each node and BPE for its text."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from fimbeam.transforms.core.errors import Rejection, RequestError
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.syntax.languages import normal_language
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.tree.alphabet import REDUCE, Item
from fimbeam.transforms.tokenizers.tree.checker import Checker, Choices
from fimbeam.transforms.tokenizers.tree.leaves import Leaves
from fimbeam.transforms.tokenizers.tree.nodes import Node, rebuild
from fimbeam.transforms.tokenizers.tree.source import Source, find_source, saved_source
from fimbeam.transforms.tokenizers.tree.syntax import Syntax

_GRAMMAR_FILE = "tree.json"
_CONTROLS = {"start": "[SOS]", "end": "[EOS]", "pad": "[PAD]", "reduce": "<REDUCE>"}


class TreeTokenizer(Tokenizer):
    family = "tree"
    cuts_text = False
    hub_files = Leaves.hub_files

    def __init__(self, leaves: Leaves, source: Source, settings: TokenizerSettings) -> None:
        grammar = source.compile(settings.scanner_tokens)
        self._source, self._settings = source, settings
        self.language = normal_language(settings.grammar_language or grammar.name)
        self._syntax = Syntax(grammar, self.language, settings.keep_layout)
        spellings = [symbol.spelling for symbol in self._syntax.alphabet.symbols]
        lacking = {role: spelling for role, spelling in _CONTROLS.items() if role not in leaves.roles}
        self._leaves = leaves.extended(lacking | {f"symbol_{number}": it for number, it in enumerate(spellings)})
        self.vocabulary = self._leaves.vocabulary
        self.roles = {role: index for role, index in self._leaves.roles.items() if not role.startswith("symbol_")}
        self._symbol_ids = self.to_ids(spellings)
        self._undescribed = sorted(grammar.undescribed)
        if not self._syntax.keeps_layout:
            self.loses = "layout: the kind of line end, and all whitespace outside strings and comments"

    @classmethod
    def create(cls, settings: TokenizerSettings) -> Self:
        source = find_source(settings.grammar)
        tokenizer = cls(Leaves.create(settings), source, settings)
        # A parser or a vocabulary that cannot serve is refused now, before any job.
        _ = tokenizer._syntax.lineariser, tokenizer._items
        return tokenizer

    @classmethod
    def load(cls, folder: Path, settings: TokenizerSettings) -> Self:
        source = saved_source(folder / _GRAMMAR_FILE)
        if source.setting != settings.grammar:
            raise RequestError(
                f"{folder} holds a tree tokenizer for the grammar {source.setting}. "
                f"For {settings.grammar}, name a plain BPE tokenizer for the leaves instead."
            )
        return cls(Leaves.load(folder, settings), source, settings)

    def save(self, folder: Path) -> None:
        self._leaves.save(folder)
        (folder / _GRAMMAR_FILE).write_bytes(msgspec.json.encode(self._source))

    def encode(self, text: str, *, language: str = "", continuation: bool = False, seed: int | None = None) -> Ids:
        if language and normal_language(language) != self.language:
            raise Rejection("tree_other_language", f"{language}, but the grammar is for {self.language}")
        numbers, leaf = [*self._symbol_ids, self.roles["reduce"]], self._leaves.ids  # REDUCE indexes the last.
        ids: list[int] = []
        for item in self._syntax.read(text.encode()):
            if isinstance(item, bytes):
                ids += leaf(item, None if seed is None else seed + len(ids))
            else:
                ids.append(numbers[item])
        return np.array(ids, np.int32)

    def decode(self, ids: Iterable[int], *, language: str = "", continuation: bool = False) -> str:
        parts = []
        for in_tree, run in groupby(map(int, ids), self._items.__contains__):
            if in_tree:
                parts.append(self._syntax.print(self._joined(run)).decode(errors="replace"))
            else:
                parts += self.to_tokens(run)
        return "".join(parts)

    def encode_prose(self, text: str) -> Ids:
        return self._leaves.encode(text)

    def decode_prose(self, ids: Iterable[int]) -> str:
        return self._leaves.decode(ids)

    def extended(self, spellings: Mapping[str, str]) -> Self:
        return type(self)(self._leaves.extended(spellings), self._source, self._settings)

    def audit(self, text: str) -> None:
        self._leaves.audit(text)

    def checker(self) -> Checker:
        """A new checker, at the start of a sequence."""
        return Checker(self._choices, self.roles)

    def tree(self, ids: Iterable[int]) -> Node | None:
        """The root of the tree, whole or partial. None where it has not begun. The ids must be a valid prefix."""
        checker, inside = self.checker(), []
        for position, index in enumerate(map(int, ids)):
            if not checker.advance([index]):
                raise RequestError(f"The grammar does not allow {self.to_tokens([index])[0]!r} at position {position}.")
            if index in self._items:
                inside.append(index)
        return rebuild(self._joined(inside), self._syntax.alphabet.symbols)

    @cached_property
    def engine(self) -> str:  # type: ignore[override]
        return f"tree-sitter {version('tree-sitter')} and {self._leaves.engine}"

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        unchecked = (
            f"The grammar leaves {', '.join(self._undescribed)} to its scanner, so layout is kept and the checker "
            "takes any text for them. tokenizer.scanner_tokens gives them patterns."
        )
        return (*self._leaves.notes, *([unchecked] if self._undescribed else []))

    @cached_property
    def _items(self) -> Mapping[int, Item]:
        """By id, for all that may stand inside a tree."""
        symbols = {index: number for number, index in enumerate(self._symbol_ids)}
        return {**self._leaves.pieces, **symbols, self.roles["reduce"]: REDUCE}

    @cached_property
    def _choices(self) -> Choices:
        return Choices(self._syntax.automaton, self._items, self._symbol_ids, self.size)

    def _joined(self, ids: Iterable[int]) -> Iterator[Item]:
        """The items, with neighbouring pieces as one text."""
        text = bytearray()
        for item in map(self._items.__getitem__, ids):
            if isinstance(item, bytes):
                text += item
                continue
            if text:
                yield bytes(text)
                text.clear()
            yield item
        if text:
            yield bytes(text)
