"""Measures the holes and the context of the completion objective, with tree-sitter as the judge.

usage: python benchmarks/completion_holes.py REPO... --tokenizer NAME [BUILD OPTIONS]

Each repo is built on its own. A name is needed where a middle's code uses it, another file of the repo in that
language declares it and its own file does not, and the prefix and suffix lack it. The random snippets are as many and
as long as the real ones, and come from the repo's other files in that language.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow.parquet as pq

from fimbeam.transforms.syntax.grammars import GRAMMARS, parser_for

WORD = re.compile(r"\w+")
DECLARES = re.compile(
    r"(function|method|class|interface|enum|struct|trait|type|const|static)\w*_(definition|declaration|item|spec)$"
)
IMPORTS = re.compile(r"comment|^import|^use_declaration|^package_|^extern_crate")
HEADS = "repo|holes|partly typed|after .|after (|empty|comments, imports, licences|repeats"
HEADS += "|whole nodes|need a name|names shown|by random snippets"


class File:
    def __init__(self, row):
        self.path, self.language, self.text = row["path"], row["language"].replace("tsx", "typescript"), row["text"]
        self.data = self.text.encode()
        self.root = parser_for(row["language"]).parse(self.data).root_node if row["language"] in GRAMMARS else None
        self.declared = {node.child_by_field_name("name").text.decode() for node in walk(self.root) if declares(node)}

    def kinds_at(self, offset):
        node = self.root and self.root.descendant_for_byte_range(offset, offset + 1)
        while node:
            yield node.type
            is_docstring = node.type == "string" and node.parent.type == "expression_statement"
            yield from ["comment"] * is_docstring
            node = node.parent

    def names(self, start, end):
        nodes = walk(self.root, start, end)
        return {
            it.text.decode() for it in nodes if "identifier" in it.type and not it.children and it.start_byte >= start
        }

    def holds_whole_nodes(self, start, end):
        """Whether the text from the start of the cursor's line to the hole's end is one node, or a run of siblings."""
        first = self.data.rfind(b"\n", 0, start) + 1
        first = end - len(self.data[first:end].lstrip())
        last = self.root.descendant_for_byte_range(end - 1, end)
        if "comment" in last.type:
            end = first + len(self.data[first : last.start_byte].rstrip())
        node = self.root.descendant_for_byte_range(first, end)
        ranges = [it.byte_range for it in (node, *node.children)]
        return first in [it[0] for it in ranges] and end in [it[1] for it in ranges]


def walk(node, start=0, end=sys.maxsize):
    pending = [node] if node else []
    while pending:
        yield (node := pending.pop())
        pending += (child for child in node.children if child.end_byte > start and child.start_byte < end)


def declares(node):
    is_exported = node.type == "variable_declarator" and node.parent.parent.type == "export_statement"
    return (is_exported or DECLARES.match(node.type)) and node.child_by_field_name("name")


def random_words(snippets, others, rng):
    words = set()
    for snippet in snippets if others else ():
        (other,) = rng.choices(others, [len(it.text) for it in others])
        start = other.text.rfind("\n", 0, rng.randrange(len(other.text))) + 1
        words.update(WORD.findall(other.text, start, start + len(snippet["text"])))
    return words


def measure(folder):
    files = {row["id"]: File(row) for row in pq.read_table(folder / "documents").to_pylist()}
    by_language, declared = defaultdict(list), defaultdict(set)
    for file in files.values():
        by_language[file.language].append(file)
        declared[file.language] |= file.declared
    rows = pq.read_table(folder / "provenance/train", columns=["document_ids", "middle_starts", "middle_ends"])
    holes = {(ids[-1], starts[-1], ends[-1]) for ids, starts, ends in zip(*rows.to_pydict().values(), strict=True)}
    places = pq.read_table(folder / "provenance/train", columns=["document_ids", "chunks", "middle_starts"]).to_pylist()
    starts = {f"{it['document_ids'][-1]}-{it['chunks'][-1]}-0": it["middle_starts"][-1] for it in places}
    counts, rng = Counter(repeats=len(rows) - len(holes)), random.Random(0)
    for line in (json.loads(text) for path in sorted(folder.glob("train/*")) for text in path.open("rb")):
        file, start, typed = files[line["id"][:32]], starts[line["id"]], line["prefix"].rpartition("\n")[2]
        end = start + len(line["completion"].encode())
        is_license = re.search(r"(?i)licen[cs]e|copying", file.path) and not file.root
        counts.update(holes=1, partly=bool(typed.strip() and end > start), empty=end == start)
        counts.update(dot=typed.endswith("."), bracket=typed.endswith("("))
        counts.update(not_code=bool(is_license) or any(map(IMPORTS.search, file.kinds_at(min(start, end - 1)))))
        if line["kind"] in ("statement", "block"):
            counts.update(shaped=1, at_node=file.holds_whole_nodes(start, end))
        window = set(WORD.findall(f"{line['prefix']} {line['suffix']}"))
        if needed := (file.names(start, end) & declared[file.language]) - file.declared - window:
            shown = {word for snippet in line["context"] for word in WORD.findall(snippet["text"])}
            by_chance = random_words(line["context"], [it for it in by_language[file.language] if it is not file], rng)
            counts.update(needy=1, needed=len(needed), shown=len(needed & shown), chance=len(needed & by_chance))
    return counts


def print_row(name, counts):
    def share(part, whole="holes"):
        return f"{counts[part] / max(counts[whole], 1):.1%}"

    cells = [name, f"{counts['holes']:,}", *map(share, ("partly", "dot", "bracket", "empty", "not_code"))]
    cells += [counts["repeats"], share("at_node", "shaped"), share("needy")]
    print("|", " | ".join(map(str, [*cells, share("shown", "needed"), share("chance", "needed")])), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repos", nargs="+", type=Path)
    arguments, options = parser.parse_known_args()
    print(f"| {HEADS.replace('|', ' | ')} |\n|{'---|' * (HEADS.count('|') + 1)}")
    total = Counter()
    for repo in arguments.repos:
        with tempfile.TemporaryDirectory() as scratch:
            build = [sys.executable, "-m", "fimbeam.pipeline", "build", repo, "-o", folder := Path(scratch, "out")]
            flags = ["--objective=completion", "--format=jsonl,documents", "--examples=4000", *options]
            subprocess.run([*build, *flags], check=True, capture_output=True)
            print_row(repo.name, counts := measure(folder))
        total.update(counts)
    print_row("all", total)


if __name__ == "__main__":
    main()
