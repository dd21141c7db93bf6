"""The fast engine beside Hugging Face's tokenizers: whether the ids are the same, and MB/s on one core.

python benchmarks/tokenizer_engines.py CORPUS TOKENIZER... [--megabytes 20]

Each file of a seeded sample is encoded whole, and 1,000 characters from its middle as a continuation.
"""

import argparse
import time

import numpy as np

from fimbeam.pipeline.commands.tokenizer.sample import draw_sample
from fimbeam.transforms.core.example import Ids
from fimbeam.transforms.recipe import Recipe
from fimbeam.transforms.tokenizers.families import create_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings


def measure(settings: TokenizerSettings, texts: list[str]) -> tuple[list[Ids], str]:
    start = time.process_time()
    tokenizer, _ = create_tokenizer(settings)
    tokenizer.encode("a")
    ready = time.process_time()
    ids = [tokenizer.encode(text) for text in texts]
    speed = sum(len(text.encode()) for text in texts) / 1e6 / (time.process_time() - ready)
    ids += [tokenizer.encode(text[len(text) // 2 :][:1000], continuation=True) for text in texts]
    return ids, f"{tokenizer.engine} {speed:.1f} MB/s after {ready - start:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("tokenizers", nargs="+")
    parser.add_argument("--megabytes", type=int, default=20)
    arguments = parser.parse_args()
    recipe = Recipe().updated({"run.skip": ["scrub"]})
    texts = [text for text, _ in draw_sample([arguments.corpus], recipe, arguments.megabytes * 10**6)]
    for name in arguments.tokenizers:
        ours, fast = measure(TokenizerSettings(name=name), texts)
        theirs, slow = measure(TokenizerSettings(name=name, engine="reference"), texts)
        differing = sum(not np.array_equal(*pair) for pair in zip(ours, theirs, strict=True))
        print(f"{name}: {differing} of {len(ours):,} texts differ; {fast}; {slow}", flush=True)


if __name__ == "__main__":
    main()
