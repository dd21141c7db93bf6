"""Checks each outline against a fresh parse and a walk of the whole tree, and times each step against bare parsing.

usage: python benchmarks/outline.py FOLDER... [--files 300]

Exits with status 1 if a span is off node boundaries or meets an error.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grammar import sample
from tree_sitter import Node

from fimbeam.transforms.core.document import Document
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.filter.grammar.examine import examine
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.syntax.grammars import GRAMMARS, parser_for
from fimbeam.transforms.syntax.outline import Outline
from fimbeam.transforms.syntax.outliner import outline_of
from fimbeam.transforms.syntax.parse import parse


def every_node(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += node.children


def check(source: bytes, language: str, outline: Outline) -> Counter[str]:
    nodes = list(every_node(parse(source, language).root))
    # The parser ends the last line if the file does not.
    starts, ends = {node.start_byte for node in nodes}, {min(node.end_byte, len(source)) for node in nodes}
    named = {(node.start_byte, min(node.end_byte, len(source))) for node in nodes if node.is_named}
    errors = [node.byte_range for node in nodes if node.is_error or node.is_missing]
    singles = outline.nodes.tolist()
    spans = [*singles, *outline.siblings.tolist(), *(s for s in outline.functions.reshape(-1, 2).tolist() if s[1])]
    kinds = GRAMMARS[language].functions.split()
    return Counter(
        spans=len(spans),
        wrong=sum(start not in starts or end not in ends or start >= end for start, end in spans)
        + sum(tuple(span) not in named for span in singles)
        + sum(any(first < end and start < last for first, last in errors) for start, end in spans)
        + sum(source[line - 1] != ord("\n") for (line,) in outline.breaks.tolist()),
        nodes=len(singles),
        siblings=len(outline.siblings),
        listed=len(outline.functions),
        functions=sum(node.type in kinds and not node.has_error for node in nodes),
    )


def measure(document: Document) -> Counter[str]:
    source = document.text.encode()
    started = time.process_time_ns()
    try:
        language, _ = examine(source, document.language, document.path, GrammarSettings(), outline=False)
    except Rejection:
        return Counter()
    judged = time.process_time_ns()
    parser_for(language).parse(source)
    bare = time.process_time_ns() - judged
    parsed = parse(source, language)
    ready = time.process_time_ns()
    packed = outline_of(parsed)
    times = Counter(bare=bare, judge=judged - started, outline=time.process_time_ns() - ready)
    return times + check(source, language, Outline.unpack(packed)) + Counter(bytes=len(source))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=300, help="for each language")
    options = parser.parse_args()
    print("| Language | Spans | Wrong | Bytes a node | Bytes a run | Functions listed | Verdict | Outline |")
    print("|---" * 8 + "|")
    everything: Counter[str] = Counter()
    for language, documents in sample(options.folders, "report", options.files).items():
        total = sum(map(measure, documents), Counter())
        everything += total
        listed = f"{total['listed'] / total['functions']:.0%}" if total["functions"] else ""
        print(
            f"| {language} | {total['spans']} | {total['wrong']} | {total['bytes'] // total['nodes']} "
            f"| {total['bytes'] // total['siblings']} | {listed} "
            f"| {total['judge'] / total['bare'] - 1:+.0%} | {total['outline'] / total['bare']:+.0%} |",
            flush=True,
        )
    print(f"{everything['wrong']} of {everything['spans']} spans are wrong, in {everything['bytes'] / 1e6:.0f} MB")
    return int(everything["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
