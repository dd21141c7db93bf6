"""Accuracy and speed of the quality rules and of reading licence files, on real code.

usage: python benchmarks/quality.py rules FOLDER...        rejects by rule, beside StarCoder2's rules
       python benchmarks/quality.py repetition FOLDER...   what OpenCoder's repetition rules would take of the rest
       python benchmarks/quality.py licenses FOLDER...     licence files against what their packages' metadata says
       python benchmarks/quality.py speed FOLDER...

A FOLDER is any input of `fimbeam build`. For `licenses` it holds installed Python or npm packages.
"""

import argparse
import email
import json
import re
import string
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.core.patterns import linear
from fimbeam.transforms.filter.rules.licenses import permits
from fimbeam.transforms.filter.rules.quality import check_quality
from fimbeam.transforms.filter.rules.settings import QualitySettings
from fimbeam.transforms.read.disk import Declarer
from fimbeam.transforms.read.inputs import list_input
from fimbeam.transforms.read.license_texts import UNRECOGNISED
from fimbeam.transforms.read.settings import ReadSettings
from fimbeam.transforms.read.source import File
from fimbeam.transforms.read.sources import read_source, split_source

QUALITY, READ = QualitySettings(), ReadSettings()
STARCODER_GENERATED = re.compile(
    r"(?i)auto-?generated|automatically generated|generated automatically|this file is generated"
)
STARCODER_ENCODED = linear(
    r"[A-Za-z0-9+/=\n]{64,}|(?:\b(?:0x|\\x)?[0-9a-fA-F]{2}(?:,|\b\s*)){8,}|(?:\\u[0-9a-fA-F]{4}){8,}"
)


def documents(folders: list[Path]) -> Iterator[Document]:
    sources = (source for folder in folders for source in list_input(str(folder), 0, READ))
    pieces = (piece for source in sources for piece in split_source(source, READ))
    return (it for piece in pieces for it in read_source(piece, READ) if isinstance(it, Document))


def verdict(document: Document) -> str:
    try:
        check_quality(document, QUALITY)
    except Rejection as rejection:
        return rejection.reason
    return "kept"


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


def rules(arguments: argparse.Namespace) -> None:
    groups: dict[tuple[str, str], list[str]] = {}
    for document in documents(arguments.folders):
        key = verdict(document), starcoder_rule(document.text)
        groups.setdefault(key, []).append(f"{document.repo}/{document.path}")
    print(f"{'fimbeam':16}{'StarCoder2':14}{'files':>6}")
    for (ours, theirs), paths in sorted(groups.items()):
        print(f"{ours:16}{theirs:14}{len(paths):6}")
        if (ours == "kept") != (theirs == "kept"):
            for path in sorted(paths, key=lambda path: hash64(arguments.seed, path))[: arguments.examples]:
                print("   ", path)


def opencoder_rules(text: str) -> dict[str, bool]:
    """Five of its n-gram rules, and that for lines, in which comments are left."""
    words = re.findall(r"[^\W_]+", text.lower())
    sizes = np.array([len(word) for word in words])
    lines = Counter("".join(line.split()) for line in text.split("\n") if line.strip())
    repeats = sum(count for line, count in lines.items() if count > 1 and len(line) > 1 and line != "},")
    broken = {"repeated lines": repeats > 0.7 * lines.total()}
    for length, limit in {2: 0.2, 3: 0.18, 4: 0.16, 5: 0.8, 10: 0.6}.items():
        grams = list(zip(*(words[skip:] for skip in range(length)), strict=False))
        counts = Counter(grams)
        if grams and length < 5:
            gram, count = counts.most_common(1)[0]
            broken[f"commonest {length}-gram"] = count > 1 and count * len("".join(gram)) > limit * sizes.sum()
        elif grams:
            is_covered = np.convolve([counts[gram] > 1 for gram in grams], np.ones(length)) > 0
            broken[f"repeated {length}-grams"] = sizes[is_covered].sum() > limit * sizes.sum()
    return broken


def repetition(arguments: argparse.Namespace) -> None:
    """On one file in ten, of those that are kept and long enough to be measured."""
    drawn = (it for it in documents(arguments.folders) if hash64(arguments.seed, it.path) % 10 == 0)
    sample = [it for it in drawn if len(it.text) > 300 and verdict(it) == "kept"]
    hits: dict[str, list[str]] = {}
    for document in sample:
        for rule in (rule for rule, is_broken in opencoder_rules(document.text).items() if is_broken):
            hits.setdefault(rule, []).append(document.path)
    print(f"{len(sample)} files")
    for rule, paths in sorted(hits.items()):
        print(f"{rule:20}{len(paths) / len(sample):6.1%}", *paths[: arguments.examples], sep="\n    ")


def packages(folder: Path) -> Iterator[tuple[Path, object]]:
    """The folder of each package's licence files, with the licence that its authors give in its metadata."""
    for file in folder.glob("**/*.dist-info/METADATA"):
        yield file.parent, email.message_from_bytes(file.read_bytes())["License-Expression"]
    for file in folder.glob("**/node_modules/*/package.json"):
        yield file.parent, json.loads(file.read_bytes()).get("license")


def agreement(found: str, stated: str) -> str:
    def names(expression: str) -> set[str]:
        return set(re.findall(r"[\w.-]+", re.sub("-only|-or-later", "", expression.lower()))) - {"and", "or", "with"}

    if UNRECOGNISED in found:
        return "not recognised, or not all of it"
    if names(found) == names(stated):
        return "the same licences"
    return "more licences" if permits(stated, lambda name: names(name) <= names(found)) else "other licences"


def licenses(arguments: argparse.Namespace) -> None:
    groups: dict[str, set[str]] = {}
    for package, stated in (it for folder in arguments.folders for it in packages(folder.resolve())):
        found = Declarer(str(package), False).applied(File(b"", "", "a", 0), str(package / "a")).declared.license
        if found and isinstance(stated, str):
            groups.setdefault(agreement(found, stated), set()).add(f"{package.name}: {found}, stated as {stated}")
    for outcome, cases in sorted(groups.items()):
        print(f"{outcome:35}{len(cases):5}", *sorted(cases)[: arguments.examples], sep="\n    ")


def speed(arguments: argparse.Namespace) -> None:
    start = time.process_time()
    files = sum(len(it.files) for folder in arguments.folders for it in list_input(str(folder), 0, READ))
    print(f"listing: {files} files in {time.process_time() - start:.2f} s")
    everything = list(documents(arguments.folders))
    start = time.process_time()
    kept = sum(verdict(document) == "kept" for document in everything)
    print(f"rules: {len(everything)} files in {time.process_time() - start:.2f} s, of which {kept} are kept")


if __name__ == "__main__":
    commands = {command.__name__: command for command in (rules, repetition, licenses, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--examples", type=int, default=0, help="files to list under each outcome")
    parsed = parser.parse_args()
    commands[parsed.command](parsed)
