"""Builds rows from curated documents, and checks that undoing each example gives its text back.

usage: round_trip.py DOCUMENTS SCRATCH BUILD_FLAG...

DOCUMENTS is a data set built with `--format documents`, or one of its files.
"""

import shutil
import subprocess
import sys
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow.parquet as pq

from fimbeam.pipeline import Dataset, Recipe, load_tokenizer
from fimbeam.transforms.dataset.rows import examples_in
from fimbeam.transforms.objectives.base import objective_class


def rebuilt(folder):
    rows = Dataset(folder)
    recipe = Recipe().updated(rows.manifest["recipe"])
    spec = recipe.example_spec
    objective, pieces = objective_class(spec)(load_tokenizer(folder / "tokenizer"), spec), defaultdict(list)
    for example in (example for row in rows for example in examples_in(row, objective.columns(recipe))):
        for piece, text in zip(example.pieces, objective.texts(example), strict=True):
            if piece.layout != "context":
                pieces[piece.document_id].append((piece.byte_start, text))
    return {name: "".join(text for _, text in sorted(found)) for name, found in pieces.items()}


def main(source, scratch, *flags):
    source, scratch = Path(source), Path(scratch)
    shutil.rmtree(scratch, ignore_errors=True)
    subprocess.run([sys.executable, "-m", "fimbeam.pipeline", "build", source, "-o", scratch, *flags], check=True)
    documents = pq.read_table(source / "documents" if source.is_dir() else source, columns=["id", "text"]).to_pydict()
    texts, fates, lost = rebuilt(scratch), Counter(), set()
    for name, text in zip(documents["id"], documents["text"], strict=True):
        if (back := texts.get(name, "")) == text:
            fates["the same"] += 1
        elif back == unicodedata.normalize("NFC", text):
            fates["the same in NFC"] += 1
        else:
            fates["different"] += 1
            lost |= (Counter(text) - Counter(back)).keys() or {"(order or additions)"}
    print("Files:", dict(fates), "Characters lost:", ascii(sorted(lost)))
    spans = Dataset(scratch).manifest["counts"]["spans"]
    print("Spans:", {kind: f"{count / sum(spans.values()):.1%}" for kind, count in spans.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
