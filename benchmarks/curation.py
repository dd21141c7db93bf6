"""Accuracy of decontamination, and the speed of the quality rules and scrubbing, on real code.

usage: python benchmarks/curation.py planted FOLDER --humaneval FILE
       python benchmarks/curation.py speed FOLDER

FOLDER holds JSON Lines files with repo, path and text. `planted` needs ruff.
"""

import argparse
import ast
import gzip
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.rules.benchmarks import Benchmarks, compile_benchmarks
from fimbeam.transforms.filter.rules.quality import check_quality
from fimbeam.transforms.filter.rules.settings import DecontaminateSettings, QualitySettings
from fimbeam.transforms.scrub.scrub import scrub_document
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.syntax.languages import language_of

QUALITY, SCRUB = QualitySettings(), ScrubSettings()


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
    stages = {"quality": judge_quality, "scrub": lambda document: scrub_document(document, SCRUB)}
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
    commands = {command.__name__: command for command in (planted, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--humaneval", help="HumanEval.jsonl.gz")
    parser.add_argument("--seed", type=int, default=0)
    parsed = parser.parse_args()
    commands[parsed.command](parsed)
