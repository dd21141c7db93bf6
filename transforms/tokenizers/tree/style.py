"""How printed code looks. These are guesses from names: what the grammar requires comes from the automaton."""

import re
from dataclasses import dataclass

from fimbeam.transforms.tokenizers.tree.alphabet import Alphabet
from fimbeam.transforms.tokenizers.tree.dialects import Dialect

_STATEMENT = re.compile(
    r"(statement(_list|_group)?|(?<!parameter_)declarations?|definition"
    r"|static_initializer|constructor_invocation|_case|_rule)$"
)
_DEFINITION = re.compile(r"(function|method|constructor|class|interface|decorated)_(definition|declaration)")
_WORD = re.compile(rb"[\w\x80-\xff]")
_OPENERS = frozenset([b"(", b"[", b"{"])
_CLOSERS = frozenset([b")", b"]", b"}"])
_ENDERS = _CLOSERS | {b",", b";", b":"}
_MEMBERS = frozenset([b".", b"::"])
_POSTFIX = _MEMBERS | {b"(", b"[", b"++", b"--"}


@dataclass(frozen=True, slots=True)
class Look:
    """What the printer knows of a symbol."""

    implied: bytes = b""
    """The text of a keyword or punctuation."""
    verbatim: bool = False
    comment: bool = False
    trailing: bool = False
    statement: bool = False
    definition: bool = False
    indented: bool = False
    tight: bool = False


def looks(alphabet: Alphabet, dialect: Dialect) -> list[Look]:
    return [
        Look(
            implied=b"" if named else name.encode(),
            verbatim=number in alphabet.verbatim,
            comment=number in alphabet.comments,
            trailing=trailing,
            statement=named and bool(_STATEMENT.search(name)),
            definition=named and bool(_DEFINITION.fullmatch(name)),
            indented=named and name in dialect.indented,
            tight=named and name in dialect.tight,
        )
        for number, (name, named, trailing) in enumerate(alphabet.symbols)
    ]


class Spacing:
    """Leaves a space out only beside punctuation, where two tokens cannot run together."""

    def __init__(self) -> None:
        self._last = b""
        self._after_operand = self._after_prefix = self._after_tight = False

    def before(self, token: bytes, fixed: bool, leads: bool, opener: bytes, tight: bool) -> bool:
        """A `fixed` token is a keyword or punctuation. It `leads` its parent, or follows the parent's `opener`."""
        last, is_word = self._last, token[:1].isalnum() or token[0] in b"_\"'"
        closes_angle = token == b">" and opener == b"<"
        if last in _OPENERS or self._after_tight or (fixed and (tight or closes_angle or token in _ENDERS)):
            spaced = False
        elif last in _MEMBERS:
            spaced = token == b"import"
        elif self._after_operand:
            spaced = not fixed or not (token in _POSTFIX or (leads and token == b"<"))
        else:
            spaced = not (self._after_prefix and (is_word or token in _OPENERS))
        self._last = token if fixed else b""
        self._after_operand = token in _CLOSERS or closes_angle if fixed else not token[:1].isdigit()
        self._after_prefix = fixed and leads and not _WORD.search(token) and token not in _ENDERS
        self._after_tight = fixed and tight
        return spaced
