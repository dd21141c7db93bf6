"""The share of each language's files that the grammar filter rejected in a build, and which they are.

usage: python benchmarks/grammar_rejects.py DATA_SET

Build it from repositories with `--format documents --skip dedup,scrub`.
Files that an earlier rule rejected do not count.
"""

import argparse
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from fimbeam.transforms.filter.grammar.settings import RULES
from fimbeam.transforms.syntax.grammars import GRAMMARS

LIMITS = ("too_deep", "parser_lost", "parser_crash", "parser_timeout")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_set", type=Path)
    folder = parser.parse_args().data_set
    kept = Counter(pq.read_table(folder / "index", columns=["language"])["language"].to_pylist())
    rejects = [
        row
        for row in pq.read_table(folder / "rejected").to_pylist()
        if row["reason"] in (*RULES, *LIMITS) and row["language"] in GRAMMARS
    ]
    rejected = Counter(row["language"] for row in rejects)
    print("| Language | Files | Rejected | Share |\n" + "|---" * 4 + "|")
    for language in GRAMMARS:
        if files := kept[language] + rejected[language]:
            print(f"| {language} | {files} | {rejected[language]} | {rejected[language] / files:.2%} |")
    for row in sorted(rejects, key=lambda row: (row["language"], row["repo"], row["path"])):
        print(f"{row['repo']}/{row['path']} {row['reason']} {row['detail']}")


if __name__ == "__main__":
    main()
