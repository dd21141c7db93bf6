"""datatrove's jobs, run in its own environment.

usage: peer.py tokenize JSONL_FOLDER OUTPUT TOKENIZER.json END_TOKEN
       peer.py minhash JSONL_FOLDER OUTPUT
"""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader

WORKERS = 2
FILES = 8


def run(steps, tasks, logs):
    LocalPipelineExecutor(steps, tasks=tasks, workers=min(WORKERS, tasks), logging_dir=logs).run()


def tokenize(source, output, tokenizer, end):
    from datatrove.pipeline.tokens import DocumentTokenizer

    run([JsonlReader(source), DocumentTokenizer(f"{output}/ids", tokenizer, eos_token=end)], FILES, f"{output}/logs")


def minhash(source, output):
    """Up to the list of documents to remove."""
    from datatrove.pipeline.dedup import minhash as stages

    signatures, buckets = f"{output}/signatures", f"{output}/buckets"
    run([JsonlReader(source), stages.MinhashDedupSignature(signatures)], FILES, f"{output}/logs1")
    run([stages.MinhashDedupBuckets(signatures, buckets)], stages.MinhashConfig().num_buckets, f"{output}/logs2")
    run([stages.MinhashDedupCluster(buckets, f"{output}/remove")], 1, f"{output}/logs3")


if __name__ == "__main__":
    {"tokenize": tokenize, "minhash": minhash}[sys.argv[1]](*sys.argv[2:])
