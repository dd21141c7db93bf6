"""Code to items and back, for one grammar."""

from collections.abc import Iterable
from functools import cached_property

from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.tokenizers.tree.alphabet import REDUCE, Alphabet, Item
from fimbeam.transforms.tokenizers.tree.automaton import Automaton
from fimbeam.transforms.tokenizers.tree.grammar import Grammar
from fimbeam.transforms.tokenizers.tree.linearise import Lineariser
from fimbeam.transforms.tokenizers.tree.printer import Printer
from fimbeam.transforms.tokenizers.tree.style import looks
from fimbeam.transforms.tokenizers.tree.wheel import check_match, wheel_for


class Syntax:
    def __init__(self, grammar: Grammar, language: str, keep_layout: bool) -> None:
        preprocessed = any(child.symbol.name.startswith("preproc") for child in grammar.children)
        self.keeps_layout = keep_layout or preprocessed or bool(grammar.undescribed)
        """A preprocessor, or a scanner that is not described, reads more into whitespace than the grammar says."""
        self.alphabet = Alphabet.of(grammar, self.keeps_layout)
        self.automaton = Automaton(grammar, self.alphabet)
        self._grammar, self._language = grammar, language
        self._looks = looks(self.alphabet, grammar.dialect)

    @cached_property
    def lineariser(self) -> Lineariser:
        """Raises `RequestError` if the parser is missing or of another version. Only reading code needs it."""
        wheel = wheel_for(self._grammar.name, self._language)
        check_match(wheel, self.alphabet.symbols, self._grammar.dialect.whitespace | self._grammar.externals)
        return Lineariser(wheel, self.alphabet)

    def read(self, source: bytes) -> list[Item]:
        """Raises `Rejection` unless the items follow the grammar, and print as code that has the same tree."""
        if not self.keeps_layout:
            source = source.replace(b"\r\n", b"\n")
        items = self.lineariser.items(source)
        printer = Printer(self.automaton, self._looks, self.keeps_layout)
        printed = printer.print(items)
        if printer.fault is not None:
            raise Rejection("tree_breaks_grammar", self._place(items, printer.fault))
        if printed != source and not self._reads_as(printed, items):
            raise Rejection("tree_not_rebuilt", "the printed code has another tree; tokenizer.keep_layout avoids that")
        return items

    def print(self, items: Iterable[Item]) -> bytes:
        return Printer(self.automaton, self._looks, self.keeps_layout).print(items)

    def _reads_as(self, printed: bytes, items: list[Item]) -> bool:
        try:
            again = self.lineariser.items(printed)
        except Rejection as rejection:
            if rejection.reason == "parser_timeout":
                raise
            return False
        return again == items or self._apart(again) == self._apart(items)

    def _apart(self, items: list[Item]) -> tuple[list[Item], list[bytes]]:
        """The code, and the text of the comments: which node holds a comment depends on its indentation."""
        code: list[Item] = []
        comments: list[bytes] = []
        depth, opens_comment = 0, self.alphabet.comments
        for item in items:
            if not depth and item not in opens_comment:
                code.append(item)
            elif isinstance(item, bytes):
                comments.append(item)
            else:
                depth += -1 if item == REDUCE else 1
        return code, comments

    def _place(self, items: list[Item], position: int) -> str:
        path: list[int] = []
        for item in items[:position]:
            if item == REDUCE:
                path.pop()
            elif isinstance(item, int):
                path.append(item)
        symbols, item = self.alphabet.symbols, items[position]
        found = "its text" if isinstance(item, bytes) else "its end" if item == REDUCE else symbols[item].spelling
        return f"{symbols[path[-1]].spelling if path else 'the file'} does not allow {found} at item {position}"
