"""`fimbeam tokenizer train`"""

import argparse

from fimbeam.pipeline.commands.recipe import recipe_from
from fimbeam.pipeline.commands.tokenizer.common import file_count, named_tokenizer
from fimbeam.pipeline.commands.tokenizer.sample import draw_sample
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError, printable
from fimbeam.transforms.tokenizers.families import check_trainable, train_tokenizer
from fimbeam.transforms.tokenizers.shipping import tokenizer_files


def run(arguments: argparse.Namespace) -> None:
    flags = {"run.seed": arguments.seed, "tokenizer.vocab_size": arguments.vocab_size}
    recipe = recipe_from(arguments, flags | {"tokenizer.name": arguments.tokenizer})
    settings, output = recipe.tokenizer, arguments.output
    if bool(arguments.inputs) == bool(settings.name):
        raise RequestError("Give either inputs to train on, or a --tokenizer to make one from, but not both.")
    if not output or storage.is_file(output):
        raise RequestError(f"-o takes a folder, and {output!r} is not one.")
    if any(storage.walk(output)) and not arguments.overwrite:
        raise RequestError(f"{output} is not empty. Choose another folder, or pass --overwrite.")
    if settings.name:
        tokenizer, settings = named_tokenizer(settings, None)
        origin = f"made from {settings.name}"
    else:
        check_trainable(settings)
        texts = [text for text, _ in draw_sample(arguments.inputs, recipe, settings.sample_bytes)]
        tokenizer = train_tokenizer(texts, settings)
        origin = f"trained on {file_count(len(texts))} ({sum(len(text.encode()) for text in texts) / 1e6:.1f} MB)"
    try:
        for name, data in tokenizer_files(tokenizer, settings).items():
            storage.write(storage.join(output, name), data)
    except OSError as error:
        raise JobError(f"Cannot write to {output}: {error.strerror or error}. Choose another folder.") from None
    print(printable(f"Saved a {tokenizer.family} tokenizer of {tokenizer.size:,} ids in {output}, {origin}."))
