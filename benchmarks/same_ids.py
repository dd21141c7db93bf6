"""Compares a `--skip all --fim-rate 0` data set with datatrove's output for the same input."""

import json
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
from shapes import lines

from fimbeam.pipeline import Dataset
from fimbeam.transforms.dataset.rows import examples_in


def same_ids(source, ours, theirs):
    """How many files that fit one row and hold no carriage return have datatrove's ids, and the paths of the rest."""
    dataset = Dataset(ours)
    facts, known = dataset.manifest["tokenizer"], set()
    for file in theirs.glob("*.ds"):
        ends = np.fromfile(f"{file}.index", "<u8").astype(int)
        ids = np.fromfile(file, "<u2" if file.stat().st_size == 2 * ends[-1] else "<u4").astype(np.int32)
        known |= {hash(document.tobytes()) for document in np.split(ids, ends[:-1])}
    rows = map(json.loads, lines(source.glob("*.jsonl")))
    left_out = {(row["repo"], row["path"]) for row in rows if "\r" in row["text"]}
    index = {
        row["id"]: row for row in pq.read_table(ours / "index", columns=["id", "repo", "path", "size"]).to_pylist()
    }
    outcomes = Counter()
    for example in (example for row in dataset for example in examples_in(row, ())):
        piece, file = example.pieces[0], index[example.pieces[0].document_id]
        if piece.byte_end - piece.byte_start == file["size"] and (file["repo"], file["path"]) not in left_out:
            # datatrove adds no start token.
            ids = example.input_ids["start" in facts["roles"] :]
            outcomes[hash(ids.tobytes()) in known or file["path"]] += 1
    return outcomes.pop(True, 0), sorted(outcomes)
