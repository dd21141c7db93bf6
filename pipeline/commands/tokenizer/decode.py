"""`fimbeam tokenizer decode`"""

import argparse
import sys

import msgspec

from fimbeam.pipeline.commands.recipe import recipe_from
from fimbeam.pipeline.commands.tokenizer.common import named_tokenizer, read_file
from fimbeam.transforms.core.errors import Rejection, RequestError, printable
from fimbeam.transforms.core.normal import normal_text
from fimbeam.transforms.read.text import decode
from fimbeam.transforms.syntax.languages import normal_language
from fimbeam.transforms.tokenizers.base import Tokenizer


class _Record(msgspec.Struct):
    ids: list[int] | None = None
    tokens: list[str] | None = None
    language: str = ""


def run(arguments: argparse.Namespace) -> None:
    tokenizer, _ = named_tokenizer(recipe_from(arguments, {}).tokenizer, arguments.tokenizer)
    for name in arguments.files:
        place = source = "standard input" if name == "-" else name
        try:
            for number, line in enumerate(normal_text(decode(read_file(name))).split("\n"), 1):
                place = f"{source}, line {number}"
                if line.strip():
                    text = _decoded(line, tokenizer, arguments.language)
                    sys.stdout.buffer.write((printable(text) if sys.stdout.isatty() else text).encode())
        except Rejection as rejection:
            raise RequestError(f"{place} cannot be decoded: {rejection.reason} ({rejection.detail}).") from None
        except (msgspec.DecodeError, RecursionError) as error:
            raise RequestError(
                f"{place}: {error}. Give one line of JSON for each file, as encode prints it, or a list of ids."
            ) from None


def _decoded(line: str, tokenizer: Tokenizer, language: str) -> str:
    record = msgspec.json.decode(line, type=_Record | list[int])
    if isinstance(record, list):
        record = _Record(record)
    if record.ids is None and record.tokens is None:
        raise msgspec.DecodeError("it has no `ids` and no `tokens`")
    ids = tokenizer.to_ids(record.tokens or ()) if record.ids is None else record.ids
    if tokenizer.to_tokens(ids) != record.tokens and record.tokens is not None:
        raise RequestError("The ids are not those of the tokens beside them. Use the tokenizer that encoded them.")
    return tokenizer.decode(ids, language=normal_language(language or record.language))
