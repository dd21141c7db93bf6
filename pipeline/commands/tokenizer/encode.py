"""`fimbeam tokenizer encode`"""

import argparse
import json
import sys

from fimbeam.pipeline.commands.recipe import recipe_from
from fimbeam.pipeline.commands.tokenizer.common import named_tokenizer, read_file, warn
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import JobError, Rejection, RequestError
from fimbeam.transforms.core.normal import normal_name, normal_text
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.text import decode
from fimbeam.transforms.syntax.languages import language_of, normal_language


def run(arguments: argparse.Namespace) -> None:
    recipe = recipe_from(arguments, {"run.seed": arguments.seed})
    tokenizer, _ = named_tokenizer(recipe.tokenizer, arguments.tokenizer)
    with_commands = getattr(tokenizer, "encode_with_commands", None) if arguments.commands else None
    if arguments.commands and not with_commands:
        raise RequestError(f"--commands is for the glm family, and this tokenizer is of the {tokenizer.family} family.")
    failures = 0
    for name in arguments.files:
        path = normal_name(name)
        try:
            text = _text(name, recipe.read)
            language = normal_language(arguments.language) or language_of(path, text)
            seed = hash64(recipe.run.seed, text)
            encoded = with_commands(text) if with_commands else tokenizer.encode(text, language=language, seed=seed)
        except Rejection as rejection:
            warn(f"{path} cannot be encoded: {rejection.reason} ({rejection.detail})")
            failures += 1
            continue
        ids = encoded.tolist()
        record = {"path": path, "language": language, "tokens": tokenizer.to_tokens(ids), "ids": ids}
        sys.stdout.buffer.write(_json(record).encode() + b"\n")
    if failures:
        raise JobError(f"{failures} of {len(arguments.files)} files could not be encoded.")


def _text(name: str, settings: ReadSettings) -> str:
    data = read_file(name, settings.max_file_bytes + 1)
    if len(data) > settings.max_file_bytes:
        raise Rejection("too_large", f"over read.max_file_bytes, {settings.max_file_bytes}")
    text = normal_text(decode(data, settings.legacy_encoding))
    if "\0" in text:
        raise Rejection("binary", "holds NUL")
    return text


def _json(record: object) -> str:
    """Readable, but with escapes for whatever could steer a terminal or end a line."""
    line = json.dumps(record, ensure_ascii=False)
    return line if line.isprintable() else "".join(it if it.isprintable() else json.dumps(it)[1:-1] for it in line)
