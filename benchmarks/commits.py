"""Times a build from a repository's commits beside `git log -p`, and compares the shards of one and two workers.

usage: python benchmarks/commits.py REPOSITORY --objective next-edit --tokenizer NAME [--rounds 3] [BUILD OPTIONS]
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from history import built, logged


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("--rounds", type=int, default=3)
    arguments, options = parser.parse_known_args()
    rounds = []
    with tempfile.TemporaryDirectory() as scratch:
        outputs = {workers: Path(scratch, str(workers)) for workers in (1, 2)}
        for _ in range(arguments.rounds):
            build = built(arguments.repository, outputs[2], [*options, "--workers=2", "--timings"])
            log = logged(arguments.repository, "HEAD")
            rounds.append([build.seconds, log.seconds, build.megabytes])
            print(f"two workers: {build}; git log -p: {log}", flush=True)
        print(build.output, f"one worker: {built(arguments.repository, outputs[1], [*options, '--workers=1'])}")
        one, two = (json.loads(Path(output, "manifest.json").read_text())["files"] for output in outputs.values())
    seconds, log_seconds, megabytes = map(statistics.median, zip(*rounds, strict=True))
    print(f"medians: {seconds:.1f} s and {megabytes:,.0f} MB, {seconds / log_seconds:.2f} times {log_seconds:.1f} s")
    print(f"the files of one and two workers are {'the same' if one == two else 'DIFFERENT'}")


if __name__ == "__main__":
    main()
