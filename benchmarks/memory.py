"""Peak memory at one and at ten times the input, for recipes whose rows are far larger than their text."""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from measure import measure

LIBRARY = "".join(f"def step_{number}(value):\n    return value * {number} + {number**2}\n" for number in range(600))
MLM = ["--objective=mlm", "--add-sentinels"]
CROSS_FILE = ["--set=repo.mode=cross_file", "--sequence-length=131072"]


def tiny_file(number):
    return f"def scaled_{number}(value):\n    return value * {number % 997}\n"


def tiny_files(count):
    for number in range(count):
        yield f"repo{number // 1000}", f"m{number}.py", tiny_file(number)


def importers(count):
    """Tiny files of one repo, each of which imports eight modules of 30 kB."""
    names = [f"library{number}" for number in range(8)]
    for name in names:
        yield "repo", f"{name}.py", LIBRARY.replace("step", name)
    for number in range(count):
        yield "repo", f"m{number}.py", "".join(f"import {name}\n" for name in names) + tiny_file(number)


def one_file(count):
    yield "repo", "library.py", LIBRARY


def as_tree(files, folder):
    for repo, path, text in files:
        (folder / repo).mkdir(parents=True, exist_ok=True)
        (folder / repo / path).write_text(text)
    return folder


def as_rows(files, folder):
    with (target := folder.with_suffix(".jsonl")).open("w") as stream:
        stream.writelines(json.dumps({"repo": repo, "path": path, "text": text}) + "\n" for repo, path, text in files)
    return target


# How the input is stored, its files, the smaller count, and the options, in which {} is the count.
JOBS = {
    "padded": (as_tree, tiny_files, 26_000, [*MLM, "--set=pack.pad=true"]),
    "padded-rows": (as_rows, tiny_files, 26_000, [*MLM, "--set=pack.pad=true"]),
    "cross-file": (as_tree, importers, 200, CROSS_FILE),
    "copies": (as_tree, one_file, 1000, ["--set=mix.language_weights.python=10", "--set=mix.epochs={tenth}"]),
}


def peaks(name, scale, tokenizer, scratch):
    """For a build and for its dry run: the megabytes at each size."""
    store, files, least, options = JOBS[name]
    found = {"build": [], "dry run": []}
    for count in (round(least * scale), 10 * round(least * scale)):
        source = store(files(count), scratch / f"{name}-{count}")
        words = [source, "-o", scratch / "out", "--workers=1", f"--tokenizer={tokenizer}"]
        command = [sys.executable, "-m", "fimbeam.pipeline", "build", *words]
        command += [option.format(tenth=count // 10) for option in options]
        found["dry run"].append(measure(*command, "--dry-run").megabytes)
        found["build"].append(measure(*command).megabytes)
        shutil.rmtree(scratch / "out")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokenizer", metavar="TOKENIZER")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--scale", type=float, default=1, help="of every input")
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            for kind, (small, large) in peaks(name, arguments.scale, arguments.tokenizer, Path(scratch)).items():
                print(f"{name}, {kind}: {small:,.0f} MB and {large:,.0f} MB, {large / small:.2f} times", flush=True)


if __name__ == "__main__":
    main()
