"""Times a build with a cut-off, beside `git log -p` and a build of a checkout as it was at the cut-off.

usage: python benchmarks/history.py REPOSITORY DATE --tokenizer NAME [--rounds 3] [BUILD OPTIONS]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import measure


def built(source, output, options):
    return measure(sys.executable, "-m", "fimbeam.pipeline", "build", source, "-o", output, "--overwrite", *options)


def logged(repository, revisions):
    return measure("sh", "-c", 'git -C "$0" log -p "$1" > /dev/null', repository, revisions)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("date")
    parser.add_argument("--rounds", type=int, default=3)
    arguments, options = parser.parse_known_args()
    rounds = []
    with tempfile.TemporaryDirectory() as scratch:
        output, checkout = Path(scratch, "out"), Path(scratch, "checkout")
        subprocess.run(["git", "clone", "--quiet", "--shared", "-n", arguments.repository, checkout], check=True)
        for _ in range(arguments.rounds):
            cut = built(arguments.repository, output, [*options, f"--cut-off={arguments.date}"])
            manifest = json.loads(Path(output, "manifest.json").read_text())
            commit, tip = (manifest["repositories"][0][key] for key in ("commit", "tip"))
            subprocess.run(["git", "-C", checkout, "checkout", "--quiet", commit], check=True)
            normal = built(checkout, output, options)
            later, whole = (logged(arguments.repository, revisions) for revisions in (f"{commit}..{tip}", tip))
            rounds.append([it.seconds for it in (cut, normal, later, whole)])
            print(f"cut-off: {cut}; normal: {normal}; log of later commits: {later}; of all: {whole}", flush=True)
    cut, normal, later, whole = map(statistics.median, zip(*rounds, strict=True))
    print(f"the test: {manifest['test']['counts']}")
    print(f"medians: cut-off {cut:.1f} s, normal {normal:.1f} s, log of later {later:.1f} s, of all {whole:.1f} s")
    print(f"over log and normal build: {cut / (later + normal):.2f} (later), {cut / (whole + normal):.2f} (all)")


if __name__ == "__main__":
    main()
