"""What the libraries alone take, in a plain pool of two processes, with nothing written.

usage: floors.py tokenize JSONL_FOLDER TOKENIZER.json
       floors.py reference JSONL_FOLDER TOKENIZER.json
       floors.py parse JSONL_FOLDER
       floors.py read FOLDER_OF_FOLDERS
"""

import os
import sys
from functools import cache
from itertools import islice
from multiprocessing import Pool
from pathlib import Path

import msgspec


def rows(file):
    with open(file, "rb") as lines:
        yield from map(msgspec.json.decode, lines)


@cache
def engine(path):
    import gigatoken

    return gigatoken.Tokenizer(path)


def tokenize(file, tokenizer):
    return sum(len(engine(tokenizer).encode(row["text"])) for row in rows(file))


def reference(file, tokenizer):
    """By the quickest call that Hugging Face's library has, on one thread."""
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    import tokenizers

    encode, texts = tokenizers.Tokenizer.from_file(tokenizer).encode_batch_fast, (row["text"] for row in rows(file))
    batches = iter(lambda: list(islice(texts, 64)), [])
    return sum(len(encoding.ids) for batch in batches for encoding in encode(batch, add_special_tokens=False))


def parse(file):
    from fimbeam.transforms.syntax.grammars import GRAMMARS, parser_for
    from fimbeam.transforms.syntax.languages import language_of

    known = ((language_of(row["path"]), row["text"].encode()) for row in rows(file))
    return sum(parser_for(language).parse(data).root_node.end_byte for language, data in known if language in GRAMMARS)


def read(folder):
    return sum(len(file.read_bytes()) for file in folder.iterdir())


if __name__ == "__main__":
    job, folder, *arguments = sys.argv[1:]
    files = sorted(Path(folder).iterdir(), key=lambda file: -file.stat().st_size)
    with Pool(2) as pool:
        work = {"tokenize": tokenize, "reference": reference, "parse": parse, "read": read}[job]
        print(sum(pool.starmap(work, [(file, *arguments) for file in files], chunksize=1)))
