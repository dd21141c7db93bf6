"""Finds, reads and checks the grammar.json that the settings name."""

import gzip
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import msgspec

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.tree import grammars
from fimbeam.transforms.tokenizers.tree.grammar import Grammar
from fimbeam.transforms.tokenizers.tree.schema import GrammarFile

BUILT_IN = ("java", "python")
_ADVICE = f"Set tokenizer.grammar to {', '.join(BUILT_IN)} or the src/grammar.json of a tree-sitter grammar's package."


class Source(msgspec.Struct, frozen=True):
    """A grammar as it is saved with a tokenizer."""

    setting: str
    """The value of `tokenizer.grammar` that led to it."""
    licence: str
    grammar: msgspec.Raw

    def compile(self, scanner_tokens: Mapping[str, str]) -> Grammar:
        try:
            return Grammar(msgspec.json.decode(self.grammar, type=GrammarFile), scanner_tokens)
        except RequestError:
            raise
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise RequestError(f"The grammar {self.setting} cannot be used: {error}. {_ADVICE}") from None


def find_source(setting: str) -> Source:
    if setting in BUILT_IN:
        content = gzip.decompress((files(grammars) / f"{setting}.json.gz").read_bytes())
        return Source(setting, (files(grammars) / f"{setting}.LICENSE").read_text("utf-8"), msgspec.Raw(content))
    try:
        return Source(setting, "", msgspec.Raw(Path(setting).expanduser().read_text("utf-8-sig").strip()))
    except (OSError, ValueError) as error:
        raise RequestError(f"The grammar {setting} cannot be read ({error}). {_ADVICE}") from None


def saved_source(path: Path) -> Source:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Source)
    except (OSError, ValueError, msgspec.DecodeError, RecursionError) as error:
        raise RequestError(f"{path} is missing or damaged ({error}). Save the tokenizer again.") from None
