"""Times the completion objective beside the default recipe, in turns, on the same input.

usage: python benchmarks/completion_speed.py INPUT --tokenizer NAME [--pairs 3] [BUILD OPTIONS]
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from measure import measure

COMPLETION = ["--objective=completion", "--examples=100000"]


def timed(source, options):
    with tempfile.TemporaryDirectory() as scratch:
        return measure(sys.executable, "-m", "fimbeam.pipeline", "build", source, "-o", Path(scratch, "out"), *options)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input")
    parser.add_argument("--pairs", type=int, default=3)
    parser.add_argument("--editor", default="plain")
    arguments, options = parser.parse_known_args()
    ratios = []
    for _ in range(arguments.pairs):
        default = timed(arguments.input, options)
        completion = timed(arguments.input, [*options, *COMPLETION, f"--editor={arguments.editor}"])
        ratios.append(completion.seconds / default.seconds)
        print(f"default: {default}; completion: {completion}; ratio: {ratios[-1]:.2f}", flush=True)
    print(f"median ratio: {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
