"""Accuracy of the quality rules and decontamination, and the speed of the rules and scrubbing, on real code.

usage: python benchmarks/curation.py quality FOLDER        rejects by rule, beside StarCoder2's rules
       python benchmarks/curation.py planted FOLDER --humaneval FILE
       python benchmarks/curation.py speed FOLDER

FOLDER holds JSON Lines files with repo, path and text. `planted` needs ruff.
"""

import argparse
import ast
import gzip
import json
import re
import string
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws, hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.patterns import linear
from fimbeam.transforms.filter.rules.benchmarks import Benchmarks, compile_benchmarks
from fimbeam.transforms.filter.rules.quality import check_quality
from fimbeam.transforms.filter.rules.settings import DecontaminateSettings, QualitySettings
from fimbeam.transforms.scrub.scrub import scrub
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.syntax.languages import language_of

QUALITY, SCRUB = QualitySettings(), ScrubSettings()
STARCODER_GENERATED = re.compile(
    r"(?i)auto-?generated|automatically generated|generated automatically|this file is generated"
)
STARCODER_ENCODED = linear(
    r"[A-Za-z0-9+/=\n]{64,}|(?:\b(?:0x|\\x)?[0-9a-fA-F]{2}(?:,|\b\s*)){8,}|(?:\\u[0-9a-fA-F]{4}){8,}"
)


def documents(folder: Path) -> Iterator[Document]:
    for file in sorted(folder.glob("*.jsonl")):
        with file.open("rb") as lines:
            for row in map(json.loads, lines):
                if row["text"].strip():
                    yield Document(row["repo"], row["path"], row["text"], language_of(row["path"], row["text"]))


def rejection(check: Callable[[Document], object], document: Document) -> Rejection | None:
    try:
        check(document)
    except Rejection as found:
        return found
    return None


def judge_quality(document: Document) -> None:
    check_quality(document, QUALITY)


def count_letters(text: str) -> int:
    if text.isascii():
        return len(text) - len(text.encode().translate(None, string.ascii_letters.encode()))
    return sum(map(str.isalpha, text))


def starcoder_rule(text: str) -> str:
    """StarCoder2's rules for source files as its paper gives them, without go-enry."""
    lines = text.splitlines()
    runs = [len(run) for run in STARCODER_ENCODED.findall(text.encode())]
    broken = {
        "lines": len(lines) > 100_000,
        "line length": max(map(len, lines)) > 1000 or sum(map(len, lines)) > 100 * len(lines),
        "generated": STARCODER_GENERATED.search("\n".join(lines[:5])),
        "letters": count_letters(text) < len(text) / 4,
        "encoded": max(runs, default=0) > 1024 or sum(runs) > len(text) / 2,
    }
    return next((rule for rule, is_broken in broken.items() if is_broken), "kept")


def quality(arguments: argparse.Namespace) -> None:
    groups: dict[tuple[str, str], list[str]] = {}
    for document in documents(arguments.folder):
        found = rejection(judge_quality, document)
        key = found.reason if found else "kept", starcoder_rule(document.text)
        groups.setdefault(key, []).append(f"{document.repo}/{document.path}")
    print(f"{'fimbeam':16}{'StarCoder2':14}{'files':>6}")
    for (ours, theirs), paths in sorted(groups.items()):
        print(f"{ours:16}{theirs:14}{len(paths):6}")
        if (ours == "kept") != (theirs == "kept"):
            for path in sorted(paths, key=lambda path: hash64(arguments.seed, path))[: arguments.examples]:
                print("   ", path)


def ruff_format(code: str, *options: str) -> str:
    command = ["ruff", "format", "--isolated", *(f"--config={option}" for option in options), "-"]
    return subprocess.run(command, input=code, text=True, capture_output=True, check=True).stdout


LAYOUTS: dict[str, Callable[[str], str]] = {
    "as published": str,
    "tabs, blank lines": lambda code: code.replace("    ", "\t").replace("\n", " \n\n"),
    "ruff": ruff_format,
    "ruff, 30 wide, single quotes": lambda code: ruff_format(code, "line-length=30", "format.quote-style='single'"),
    "ast.unparse": lambda code: ast.unparse(ast.parse(code)),
    "in a JSON string": json.dumps,
}


def planted(arguments: argparse.Namespace) -> None:
    hosts = [document for document in documents(arguments.folder) if len(document.text) < 20_000]
    draws = Draws(arguments.seed)

    def plant(piece: str) -> str:
        text = draws.choice(hosts).text
        cut = text.rfind("\n", 0, draws.below(len(text))) + 1
        return f"{text[:cut]}{piece}\n{text[cut:]}"

    settings = DecontaminateSettings(files=(arguments.humaneval,))
    benchmarks = Benchmarks(compile_benchmarks(settings))
    rows = [json.loads(line) for line in gzip.decompress(Path(arguments.humaneval).read_bytes()).splitlines()]
    rows = [row for row in rows if len("".join(row["canonical_solution"].split())) >= settings.min_length]
    for name, layout in LAYOUTS.items():
        # Under another name and without its docstring, so that only the solution can give it away.
        texts = {row["task_id"]: plant(layout(f"def f():\n{row['canonical_solution']}")) for row in rows}
        missed = [task for task, text in texts.items() if not rejection(benchmarks.check, Document("", "", text))]
        print(f"HumanEval, {name}: {len(rows) - len(missed)} of {len(rows)} found", *missed)
    flagged = sum(bool(rejection(benchmarks.check, document)) for document in documents(arguments.folder))
    print(f"Files flagged with nothing planted: {flagged}")


def speed(arguments: argparse.Namespace) -> None:
    everything = list(documents(arguments.folder))
    stages = {"quality": judge_quality, "scrub": lambda document: scrub(document, SCRUB)}
    for name, group in ("all files", everything), ("under 2 kB", [d for d in everything if len(d.text) < 2000]):
        megabytes, seconds = sum(len(document.text.encode()) for document in group) / 1e6, {}
        for stage, check in stages.items():
            start = time.process_time()
            for document in group:
                rejection(check, document)
            seconds[stage] = time.process_time() - start
        seconds["both"] = sum(seconds.values())
        print(f"{name}:", ", ".join(f"{stage} {megabytes / spent:.0f} MB/s" for stage, spent in seconds.items()))


if __name__ == "__main__":
    commands = {command.__name__: command for command in (quality, planted, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--humaneval", help="HumanEval.jsonl.gz")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--examples", type=int, default=0, help="paths to list wherever the two sets of rules differ")
    parsed = parser.parse_args()
    commands[parsed.command](parsed)
