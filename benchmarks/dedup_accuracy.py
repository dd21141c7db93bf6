"""Measures deduplication against exact Jaccard similarity, on the Python files in folders that overlap.

    python benchmarks/dedup_accuracy.py STDLIB_3_11 STDLIB_3_12 STDLIB_3_13

It fails unless 95% of the pairs at 0.85 or above lose a member, and no file goes for a match below 0.6.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import apache_beam as beam
import msgspec
import numpy as np

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.dataset.records import kept_file
from fimbeam.transforms.dedup.earlier import EARLIER, earlier_data_sets
from fimbeam.transforms.dedup.fingerprint import fingerprint_batch
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.dedup.wiring import deduplicate
from fimbeam.transforms.engine import Output, Route
from fimbeam.transforms.engine.ledger import Ledger
from fimbeam.transforms.engine.phase import Phase
from fimbeam.transforms.engine.task import Workers
from fimbeam.transforms.read.curate import send_part
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.staging.part import PARTS
from fimbeam.transforms.syntax.license import license_header_end

ALIKE, UNLIKE = 0.85, 0.6
TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")


def exact_shingles(text):
    """The sorted hashes of a text's distinct 5-token shingles, found without the product's tokenizer or hashes."""
    tokens = TOKEN.findall(text[license_header_end(text) :].encode())
    return np.unique(np.fromiter(map(hash, zip(*(tokens[start:] for start in range(5)), strict=False)), np.int64))


def jaccard(left, right):
    shared = len(np.intersect1d(left, right, assume_unique=True))
    return shared / (len(left) + len(right) - shared)


def alike_pairs(sets):
    """Every pair at `ALIKE` or above. Such sets must share one of the rarest 15% of each one's shingles."""
    shingles, counts = np.unique(np.concatenate(sets), return_counts=True)
    holders = {}
    for index, own in enumerate(sets):
        rarest = own[np.argsort(counts[np.searchsorted(shingles, own)], kind="stable")]
        others = set()
        for shingle in rarest[: int(len(own) * (1 - ALIKE)) + 1].tolist():
            others.update(holders.setdefault(shingle, []))
            holders[shingle].append(index)
        for other in others:
            shorter, longer = sorted([len(own), len(sets[other])])
            if shorter >= ALIKE * longer and jaccard(own, sets[other]) >= ALIKE:
                yield other, index


def stage(documents, settings, work, parts):
    """Deals the documents out to so many parts."""
    output = Output(work)
    for number in range(parts):
        send_part(fingerprint_batch(Batch(documents[number::parts]), settings.near), str(number), output)
    return output.finish().messages


def find_drops(staged, settings, work, documents, fan_out=128):
    """The reason and detail of each dropped document, by its position."""
    first, earlier, route = Ledger(), earlier_data_sets(settings), Route("parts", 3, fan_out)
    first.write_page(work, [*staged, *(message for data_set in earlier for message in data_set.messages())])
    with beam.Pipeline(runner="FnApiRunner") as pipeline:
        job = Phase(pipeline, Workers(work), first, f"{work}/ledger")
        parts, indexes = job.load(PARTS, EARLIER)
        job.save(deduplicate(job, job.route(parts, route), indexes, settings, route, documents))
    parts = msgspec.msgpack.decode(Path(work, "ledger").read_bytes(), type=Ledger).values(PARTS)
    assert len(parts) == len(staged), "a part was lost or doubled"
    return {
        row * len(parts) + int(part.name): (drop.reason, drop.detail)
        for part in parts
        for row, drop in part.decisions().drops.items()
    }


def read(folders):
    return [
        Document(str(folder), str(path.relative_to(folder)), path.read_text("utf-8", "replace"))
        for folder in folders
        for path in sorted(folder.rglob("*.py"))
        if "site-packages" not in path.relative_to(folder).parts
    ]


def timed_drops(documents):
    """The drops under the default settings. It prints what they cost."""
    size = sum(len(document.text.encode()) for document in documents) / 1e6
    parts = int(size / 8) + 1
    with tempfile.TemporaryDirectory() as work:
        start = time.process_time()
        staged = stage(documents, DedupSettings(), work, parts)
        middle = time.process_time()
        drops = find_drops(staged, DedupSettings(), work, len(documents))
        end = time.process_time()
    print(f"{len(documents):,} files, {size:.0f} MB, removed: {dict(Counter(reason for reason, _ in drops.values()))}")
    print(
        f"CPU: {middle - start:.1f} s for fingerprints ({size / (middle - start):.0f} MB/s), {end - middle:.1f} s after"
    )
    return drops


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    documents = read(parser.parse_args().folders)
    drops = timed_drops(documents)

    positions = {f"{document.repo}/{document.path}": index for index, document in enumerate(documents)}
    keepers = {index: positions[kept_file(detail)] for index, (_, detail) in drops.items()}
    assert not drops.keys() & keepers.values(), "a removal names a file that was removed"
    sets = [exact_shingles(document.text) for document in documents]
    scores = [jaccard(sets[a], sets[b]) for a, b in keepers.items() if documents[a].text != documents[b].text]
    pairs = list(alike_pairs(sets))
    differing = [(a, b) for a, b in pairs if documents[a].text != documents[b].text]
    for name, group in (("pairs", pairs), ("pairs that are not exact copies", differing)):
        caught = sum(a in drops or b in drops for a, b in group)
        print(f"{name}, at {ALIKE} or above: {caught:,} of {len(group):,} lose a member ({caught / len(group):.2%})")
    print(f"removed for a match below {UNLIKE}: {sum(score < UNLIKE for score in scores)}; lowest: {min(scores):.3f}")
    return caught < 0.95 * len(differing) or min(scores) < UNLIKE


if __name__ == "__main__":
    sys.exit(main())
