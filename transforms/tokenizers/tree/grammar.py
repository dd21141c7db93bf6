"""Turns a grammar.json, which describes text, into rules that describe the trees that tree-sitter gives."""

from collections import Counter
from collections.abc import Hashable, Mapping

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.tree import patterns, rules
from fimbeam.transforms.tokenizers.tree.dialects import DIALECTS, Dialect
from fimbeam.transforms.tokenizers.tree.rules import Rule, Symbol
from fimbeam.transforms.tokenizers.tree.schema import Entry, GrammarFile

_ANY_TEXT = r"(.|\n)*"
_INK = "".join(map(chr, range(0x21, 0x7F))) + "é尺"


class Grammar:
    """Raises `ValueError` if the file makes no sense."""

    def __init__(self, file: GrammarFile, scanner_tokens: Mapping[str, str]) -> None:
        self.name = file.name
        self.dialect = DIALECTS.get(file.name, Dialect())
        self.bodies: list[Rule] = []
        self._file = file
        self._uses = Counter(token for entry in (*file.rules.values(), *file.externals) for token in entry.tokens())
        self._numbers: dict[Hashable, int] = {}
        self._undefined: list[tuple[int, str, str]] = []
        self.externals = {entry.name for entry in file.externals if entry.name and entry.name not in file.rules}
        self._scanned = {**self.dialect.scanner_tokens, **scanner_tokens}
        if strays := sorted(scanner_tokens.keys() - self.externals):
            known = ", ".join(sorted(self.externals)) or "none"
            raise RequestError(f"tokenizer.scanner_tokens names {strays[0]}, but the scanner's tokens are: {known}.")
        self.undescribed: set[str] = set()
        """The scanner's tokens that have no pattern, and so may be any text."""

        words, start = next(iter(file.reserved), ""), next(iter(file.rules))
        self.root = rules.Child(Symbol(start, True), self._named(start, words))
        comments = [entry for entry in file.extras if entry.name and self._is_comment(entry.name)]
        self.comments = [rules.Child(Symbol(entry.name, True), self._named(entry.name, words)) for entry in comments]
        """The nodes that may stand between any two tokens."""
        spaces = [file.rules.get(entry.name, entry).bare for entry in file.extras if entry not in comments]
        self.whitespace = rules.Choice(tuple(_text(entry) for entry in spaces if entry.is_terminal))
        while self._undefined:
            number, name, words = self._undefined.pop()
            self.bodies[number] = self._define(name, words)
        children = {part for body in self.bodies for part in rules.within(body) if isinstance(part, rules.Child)}
        self.children = {self.root, *self.comments, *children}

    def _is_hidden(self, name: str) -> bool:
        return name.startswith("_") or name in self._file.inline or name in self._file.supertypes

    def _is_comment(self, name: str) -> bool:
        return not self._is_hidden(name) and name not in self.dialect.whitespace

    def _body(self, rule: Rule) -> int:
        if rule not in self._numbers:
            self._numbers[rule] = len(self.bodies)
            self.bodies.append(rule)
        return self._numbers[rule]

    def _named(self, name: str, words: str) -> int:
        if (name, words) not in self._numbers:
            self._numbers[name, words] = len(self.bodies)
            self._undefined.append((len(self.bodies), name, words))
            self.bodies.append(rules.EMPTY)
        return self._numbers[name, words]

    def _define(self, name: str, words: str) -> Rule:
        if name in self.externals:
            if name not in self._scanned:
                self.undescribed.add(name)
            return _token(patterns.pattern(self._scanned.get(name, _ANY_TEXT)))
        if name not in self._file.rules:
            raise ValueError(f"it refers to the rule {name}, which it lacks")
        entry = self._file.rules[name]
        if name in self.dialect.pairs:
            entry = Entry("CHOICE", members=tuple(map(entry.with_patterns, self.dialect.pairs[name])))
        rule = self._lower(entry, words)
        if entry.literal is not None and self._uses[entry.plain] == 1:
            # The rule becomes the token itself. Whether a hidden one does depends on the parser generator's version.
            token = rules.Token(_text(entry))
            return rules.Choice((token, rule)) if name.startswith("_") else token
        if name == self._file.word:
            reserved = [rules.Reserved(_text(word)) for word in self._file.reserved.get(words, ()) if word.literal]
            return rules.Choice((rule, *reserved))
        return rule

    def _lower(self, entry: Entry, words: str, alias: Symbol | None = None, inlined: bool = False) -> Rule:
        """An alias renames each step of a sequence. An inner one wins, except over that of an inlined rule."""
        entry = entry.bare
        match entry.type:
            case "BLANK":
                return rules.EMPTY
            case "SEQ" | "CHOICE":
                parts = tuple(self._lower(member, words, alias, inlined) for member in entry.members)
                return rules.Seq(parts) if entry.type == "SEQ" else rules.Choice(parts)
            case "REPEAT" | "REPEAT1":
                many = rules.Repeat(self._lower(entry.inner, words))
                rule = rules.Child(alias, self._body(many)) if alias else many
                return rules.optional(rule) if entry.type == "REPEAT" else rule
            case "RESERVED":
                return self._lower(entry.inner, entry.context_name, alias, inlined)
            case "ALIAS":
                winner = alias if inlined else Symbol(str(entry.value), entry.named)
                return self._lower(entry.inner, words, winner, inlined)
            case "SYMBOL" if alias and entry.name in self._file.inline and entry.name in self._file.rules:
                return self._lower(self._file.rules[entry.name], words, alias, inlined=True)
            case "SYMBOL":
                body = self._named(entry.name, words)
                if not alias and self._is_hidden(entry.name):
                    return rules.Hidden(body)
                definition = self._file.rules.get(entry.name, Entry("PATTERN")).bare
                return self._child(alias or Symbol(entry.name, True), body, definition)
        token = _token(_text(entry), entry.type == "IMMEDIATE_TOKEN")
        if not alias and entry.literal is None:
            return token
        return self._child(alias or Symbol(str(entry.literal), False), self._body(token), entry)

    def _child(self, symbol: Symbol, body: int, definition: Entry) -> rules.Child:
        """A keyword or punctuation whose text is its name has an empty body."""
        if not symbol.named and definition.literal == symbol.name:
            body = self._body(rules.EMPTY)
        elif not symbol.named and definition.is_terminal and definition.literal is None:
            body = self._body(rules.optional(rules.Hidden(body)))
        return rules.Child(symbol, body, definition.type == "IMMEDIATE_TOKEN")


def _token(text: Rule, immediate: bool = False) -> Rule:
    classes = [part for part in rules.within(text) if isinstance(part, rules.Chars)]
    if any(chars.among(_INK) or not chars.among(" \t\r\n\f\v\0") for chars in classes):
        return rules.Token(text, immediate)
    return rules.Layout(text, breaks_line=any(chars.among("\n") and not chars.among(" ") for chars in classes))


def _text(entry: Entry) -> Rule:
    match entry.type:
        case "BLANK":
            return rules.EMPTY
        case "STRING":
            return patterns.literal(str(entry.value))
        case "PATTERN":
            return patterns.pattern(str(entry.value), "i" in entry.flags)
        case "SEQ":
            return rules.Seq(tuple(map(_text, entry.members)))
        case "CHOICE":
            return rules.Choice(tuple(map(_text, entry.members)))
        case "REPEAT":
            return rules.optional(rules.Repeat(_text(entry.inner)))
        case "REPEAT1":
            return rules.Repeat(_text(entry.inner))
    return _text(entry.inner)
