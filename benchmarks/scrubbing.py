"""What scrubbing misses and what it harms, on a folder of real code, beside gitleaks.

usage: python -m benchmarks.scrubbing planted FOLDER [--gitleaks PROGRAM]   made-up secrets in real files
       python -m benchmarks.scrubbing sample FOLDER [--gitleaks PROGRAM]    seeded replacements, to be labelled
       python -m benchmarks.scrubbing syntax FOLDER                         files that parsed, and no longer do

FOLDER holds JSON Lines files with repo, path and text. Run it in the repository's root.
"""

import argparse
import ast
import json
import re
import subprocess
import tempfile
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import yaml

from benchmarks.curation import documents
from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.draws import Draws, hash64
from fimbeam.transforms.scrub.findings import find
from fimbeam.transforms.scrub.scrub import scrub_text
from fimbeam.transforms.scrub.settings import ScrubSettings
from fimbeam.transforms.syntax.grammars import GRAMMARS
from fimbeam.transforms.syntax.parse import parse
from tests.transforms.scrub import forms, samples

SETTINGS = ScrubSettings()
NAME = r"\w*(?:PASSWORD|SECRET|TOKEN|API_KEY|SECRET_KEY)"
# Where real code refers to a secret: in a string or a script, and as an expression.
INTERPOLATED = re.compile(rf"\$\{{\{{ *secrets\.{NAME} *\}}\}}|\$\{{{NAME}\}}|\${NAME}\b")
LOOKED_UP = re.compile(
    rf"""process\.env\.{NAME}\b|(?:os\.(?:[gG]etenv|environ(?:\.get)?)|\bENV|\benv)[(\[]["']{NAME}["'][)\]]"""
)
# Where it asks its reader to put one.
PLACEHOLDER = re.compile(
    r"(?i)<?\b(?:your[-_][\w-]*(?:password|secret|token|key)(?:[-_]here)?|change_?(?:me|this))\b>?"
)
TELLING = re.compile(r"(?i)pass|pwd|secret|token|key|auth|://\w*:§@")
PLACES = (
    ("in place of placeholders", PLACEHOLDER, "{}"),
    ("in place of references", INTERPOLATED, "{}"),
    ("in place of references", LOOKED_UP, '"{}"'),
)
PARSERS: dict[str, Callable[[str], object]] = {
    "py": ast.parse,
    "json": json.loads,
    "yaml": lambda text: list(yaml.compose_all(text, yaml.SafeLoader)),
    "yml": lambda text: list(yaml.compose_all(text, yaml.SafeLoader)),
    "toml": tomllib.loads,
    "xml": ElementTree.fromstring,
    "sh": lambda text: subprocess.run(["bash", "-n"], input=text.encode(), capture_output=True, check=True),
}


class Plant(NamedTuple):
    group: str
    form: str
    secret: str
    path: str
    text: str


def extension(path: str) -> str:
    return Path(path).name.rpartition(".")[2]


def in_forms(hosts: Sequence[Document], draws: Draws) -> Iterator[Plant]:
    """Each form is put between two lines of a real file, in its own language if the folder has one."""
    by_extension = defaultdict(list)
    for host in hosts:
        by_extension[extension(host.path)].append(host.text)

    def plant(group: str, kind: str, form: str, secret: str) -> Plant:
        text = draws.choice(by_extension[kind] or by_extension["md"])
        cut = text.rfind("\n", 0, draws.below(len(text))) + 1
        return Plant(group, form, secret, f"file.{kind}", f"{text[:cut]}{form.replace('§', secret)}\n{text[cut:]}")

    for _ in range(10):
        for token in samples.tokens(draws).values():
            yield plant("providers' tokens", draws.choice(("py", "js", "go", "java")), 'start("§")', token)
        for kind, form in forms.each(forms.QUOTED) + forms.each(forms.BARE):
            yield plant("passwords, tested forms", kind, form, samples.password(draws))
        for kind, form in forms.each(forms.QUOTED) + forms.each(forms.BARE) + forms.each(forms.KEYS):
            yield plant("keys, tested forms", kind, form, samples.key(draws))


def in_places(hosts: Sequence[Document], draws: Draws) -> Iterator[Plant]:
    """A secret takes the place of a placeholder or a reference, so the forms are those of the code's own authors."""
    for host in hosts:
        for group, pattern, spelling in PLACES:
            for match in list(pattern.finditer(host.text))[:3]:
                behind, ahead = host.text[: match.start()], host.text[match.end() :]
                form = behind.rpartition("\n")[2][-60:] + "§" + ahead.partition("\n")[0][:20]
                secret = samples.password(draws) if "pass" in (match[0] + form).lower() else samples.key(draws)
                naming = "a name on the line" if TELLING.search(form) else "no name"
                text = behind + spelling.format(secret) + ahead
                yield Plant(f"{group}, {naming}", form.strip(), secret, host.path, text)


def gitleaks(program: str, files: Sequence[tuple[str, str]]) -> list[list[dict]]:
    """What its default rules report in each of these pairs of a path and a text."""
    with tempfile.TemporaryDirectory() as folder:
        for number, (path, text) in enumerate(files):
            file = Path(folder, "files", str(number), Path(path).name)
            file.parent.mkdir(parents=True)
            file.write_text(text)
        command = [program, "dir", "files", "--report-path", "report.json", "--exit-code", "0"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        found: list[list[dict]] = [[] for _ in files]
        for finding in json.loads(Path(folder, "report.json").read_text()):
            found[int(Path(finding["File"]).parts[1])].append(finding)
    return found


def pieces(secret: str) -> list[str]:
    return [secret[start : start + 8] for start in range(max(len(secret) - 7, 1))]


def planted(arguments: argparse.Namespace) -> None:
    hosts = [document for document in documents(arguments.folder) if len(document.text) < 10_000]
    draws = Draws(arguments.seed)
    plants = [*in_forms(hosts, draws), *in_places(hosts, draws)]
    theirs = gitleaks(arguments.gitleaks, [(it.path, it.text) for it in plants]) if arguments.gitleaks else None
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for number, plant in enumerate(plants):
        # It is gone if no eight characters of it are left, and gitleaks has found it if it reports any eight.
        scrubbed, unplanted = scrub_text(plant.text, SETTINGS), plant.text.replace(plant.secret, "")
        is_gone = not any(piece in scrubbed and piece not in unplanted for piece in pieces(plant.secret))
        reported = " ".join(finding["Match"] for finding in theirs[number]) if theirs else ""
        is_reported = any(piece in reported for piece in pieces(plant.secret))
        counts[plant.group].update(planted=1, gone=is_gone, gitleaks=is_reported, only_gitleaks=is_reported > is_gone)
        if arguments.misses and not is_gone:
            print(f"{plant.form!r} {plant.secret}")
    for group, count in counts.items():
        print(f"{group}:", ", ".join(f"{number} {name}" for name, number in count.items()))


def sample(arguments: argparse.Namespace) -> None:
    everything = list(documents(arguments.folder))
    ours = []
    for document in everything:
        data = document.text.encode()
        for start, end, detector in find(data, ScrubSettings(kinds=tuple(arguments.kinds))):
            context = b"%s[[%s]]%s" % (data[max(start - 40, 0) : start], data[start:end][:40], data[end : end + 10])
            ours.append((hash64(arguments.seed, document.id, start), detector.kind, repr(context)[2:-1]))
    show(ours, arguments.size)
    if arguments.gitleaks:
        found = gitleaks(arguments.gitleaks, [(document.path, document.text) for document in everything])
        theirs = [it for findings in found for it in findings]
        show([(hash64(arguments.seed, it["Fingerprint"]), it["RuleID"], repr(it["Match"][:90])) for it in theirs], 100)


def show(found: list[tuple[int, str, str]], size: int) -> None:
    print(dict(Counter(kind for _, kind, _ in found)))
    for _, kind, context in sorted(found)[:size]:
        print(kind, context)


def parses(parser: Callable[[str], object], text: str) -> bool:
    try:
        parser(text)
    except (SyntaxError, ValueError, yaml.YAMLError, subprocess.CalledProcessError):
        return False
    return True


def syntax(arguments: argparse.Namespace) -> None:
    counts = Counter[str]()
    for document in documents(arguments.folder):
        texts = document.text, scrub_text(document.text, SETTINGS)
        if texts[0] == texts[1]:
            continue
        verdicts = {"second scrub": (True, scrub_text(texts[1], SETTINGS) == texts[1])}
        if document.language in GRAMMARS:
            before, after = (parse(text.encode(), document.language).strays for text in texts)
            verdicts["grammar"] = True, after <= before
        if parser := PARSERS.get(extension(document.path)):
            verdicts["parser"] = parses(parser, texts[0]), parses(parser, texts[1])
        for check, (held, holds) in verdicts.items():
            counts.update({f"{check}, checked": held, f"{check}, failed": held and not holds})
            if held and not holds:
                print(check, document.repo, document.path)
    print(dict(counts))


if __name__ == "__main__":
    commands = {command.__name__: command for command in (planted, sample, syntax)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gitleaks", help="the program, to compare with")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--size", type=int, default=200, help="how many replacements to show")
    parser.add_argument("--kinds", nargs="+", default=SETTINGS.kinds, help="the kinds to show")
    parser.add_argument("--misses", action="store_true", help="list the planted secrets that stay")
    parsed = parser.parse_args()
    commands[parsed.command](parsed)
