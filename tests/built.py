"""Looks at what a build wrote."""

import hashlib
import json
from collections import defaultdict

import pyarrow.parquet as pq

from fimbeam.pipeline import Dataset, Recipe, load_tokenizer
from fimbeam.transforms.core.example import CONTEXT
from fimbeam.transforms.dataset.rows import examples_in
from fimbeam.transforms.objectives.base import objective_class


def records(folder, name):
    """The rows of a Parquet file, or of those in a folder."""
    paths = [folder / name] if name.endswith(".parquet") else sorted((folder / name).glob("*.parquet"))
    return [row for path in paths for row in pq.read_table(path).to_pylist()]


def lines(folder, split="train"):
    return [json.loads(line) for path in sorted((folder / split).glob("*.jsonl")) for line in path.open("rb")]


def shard_hashes(folder, under=("train", "validation", "index", "rejected", "documents")):
    paths = sorted(path for name in under for path in (folder / name).glob("*"))
    assert paths
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


def examples(folder, split="train"):
    dataset = Dataset(folder, split)
    spec = Recipe().updated(dataset.manifest["recipe"]).example_spec
    return [example for row in dataset for example in examples_in(row, objective_class(spec).columns(spec))]


def rebuilt(folder, epoch=0, split="train"):
    """Text by repo and path, from the rows and the index alone."""
    spec = Recipe().updated(Dataset(folder, split).manifest["recipe"]).example_spec
    objective = objective_class(spec)(load_tokenizer(folder / "tokenizer"), spec)
    pieces = defaultdict(list)
    for example in examples(folder, split):
        if example.epoch == epoch:
            for piece, text in zip(example.pieces, objective.texts(example), strict=True):
                if piece.layout != CONTEXT:
                    pieces[piece.document_id].append((piece.byte_start, piece.chunk, text))
    names = {row["id"]: (row["repo"], row["path"]) for row in records(folder, "index")}
    return {names[name]: "".join(text for *_, text in sorted(found)) for name, found in pieces.items()}
