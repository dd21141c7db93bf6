"""The format of tree-sitter's grammar.json."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

import msgspec

Wrapper = Literal["FIELD", "PREC", "PREC_LEFT", "PREC_RIGHT", "PREC_DYNAMIC"]
Terminal = Literal["STRING", "PATTERN", "TOKEN", "IMMEDIATE_TOKEN"]
Structure = Literal["BLANK", "SYMBOL", "SEQ", "CHOICE", "REPEAT", "REPEAT1", "ALIAS", "RESERVED"]


class Entry(msgspec.Struct, frozen=True):
    type: Wrapper | Terminal | Structure
    name: str = ""
    value: str | int = ""
    named: bool = False
    flags: str = ""
    context_name: str = ""
    members: tuple["Entry", ...] = ()
    content: "Entry | None" = None

    @property
    def inner(self) -> "Entry":
        if self.content is None:
            raise ValueError(f"a {self.type} rule has no content")
        return self.content

    @property
    def bare(self) -> "Entry":
        """Without fields and precedences, which do not change what it matches."""
        return self.inner.bare if self.type == "FIELD" or self.type.startswith("PREC") else self

    @property
    def is_terminal(self) -> bool:
        return self.type in ("STRING", "PATTERN", "TOKEN", "IMMEDIATE_TOKEN")

    @property
    def literal(self) -> str | None:
        """Its text, if it is one fixed token."""
        entry = self.inner.bare if self.type.endswith("TOKEN") else self
        return str(entry.value) if entry.type == "STRING" else None

    @property
    def plain(self) -> "Entry":
        """`token("x")` is the same token as `"x"`."""
        return self.inner if self.type == "TOKEN" and self.inner.type == "STRING" else self

    def with_patterns(self, patterns: Mapping[str, str]) -> "Entry":
        """With each of these visible tokens narrowed to its pattern."""
        if self.name in patterns and self.type == "SYMBOL":
            return Entry("ALIAS", value=self.name, named=True, content=Entry("PATTERN", value=patterns[self.name]))
        members = tuple(member.with_patterns(patterns) for member in self.members)
        content = self.content.with_patterns(patterns) if self.content else None
        return msgspec.structs.replace(self, members=members, content=content)

    def tokens(self) -> Iterator["Entry"]:
        if self.is_terminal:
            yield self.plain
        else:
            for entry in (self.content,) if self.content else self.members:
                yield from entry.tokens()


class GrammarFile(msgspec.Struct, frozen=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^\w+\Z")]
    rules: Annotated[dict[str, Entry], msgspec.Meta(min_length=1)]
    """The first is the root's."""
    extras: tuple[Entry, ...] = ()
    externals: tuple[Entry, ...] = ()
    inline: tuple[str, ...] = ()
    supertypes: tuple[str, ...] = ()
    word: str | None = None
    reserved: dict[str, tuple[Entry, ...]] = {}
    """Sets of words. The first applies wherever a rule names no other."""
