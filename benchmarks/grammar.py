"""How many valid files the grammar filter rejects, and how many damaged ones it catches, beside plain `has_error`.

usage: python benchmarks/grammar.py FOLDER... [--half tune] [--languages c,go] [--list]

A hash of each path puts the file in one of two halves. Tune on `tune`; publish `report`.
"""

import argparse
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import damage

from fimbeam.transforms.core.child import Child, ChildDied
from fimbeam.transforms.core.document import Document, Reject
from fimbeam.transforms.core.draws import Draws, hash64
from fimbeam.transforms.filter.grammar.judge import judge
from fimbeam.transforms.filter.grammar.settings import GrammarSettings
from fimbeam.transforms.staging.batch import Batch
from fimbeam.transforms.syntax.grammars import parser_for

SUFFIXES = {
    ".c": "c", ".h": "c", ".cc": "c++", ".cpp": "c++", ".hpp": "c++", ".tcc": "c++", ".cs": "c#", ".go": "go",
    ".java": "java", ".js": "javascript", ".kt": "kotlin", ".lua": "lua", ".php": "php", ".py": "python",
    ".rb": "ruby", ".rs": "rust", ".scala": "scala", ".sh": "shell", ".swift": "swift", ".ts": "typescript",
    ".tsx": "tsx", ".ex": "elixir", ".exs": "elixir", ".tf": "hcl", ".jl": "julia", ".m": "objective-c",
    ".ps1": "powershell", ".zig": "zig",
}  # fmt: skip
TEST_FOLDER = re.compile(r"(__)?(tests?|test_?data|fixtures?)(__)?")
# The filter corrects the language within a family, so a swap there is no damage.
FAMILIES = {"c++": "c", "objective-c": "c", "typescript": "javascript", "tsx": "javascript"}
KINDS = ["cut off", "conflict", "other language", "error page", "template", "indentation"]
SETTINGS = GrammarSettings(timeout_seconds=10)


def sample(folders: list[Path], half: str, count: int) -> dict[str, list[Document]]:
    """Up to `count` valid files for each language, in a seeded order."""
    found = defaultdict(list)
    for folder in folders:
        for parent, children, names in os.walk(folder):
            children[:] = [child for child in children if not TEST_FOLDER.fullmatch(child)]
            for name in names:
                if (language := SUFFIXES.get(os.path.splitext(name)[1])) and not name.endswith(".blade.php"):
                    path = os.path.join(parent, name)[len(str(folder)) + 1 :]
                    rank = hash64(path)
                    if rank % 2 == (half == "report"):
                        # libstdc++'s `.h` files count as C++, though the filter is told that they are C.
                        found["c++" if "/c++/" in path else language].append((rank, folder, path, language))
    return {row: list(_read(sorted(files)[:count])) for row, files in sorted(found.items())}


def _read(files: list[tuple[int, Path, str, str]]) -> Iterator[Document]:
    for _, folder, path, language in files:
        file = folder / path
        if not file.is_symlink() and 0 < file.stat().st_size < 1_000_000:
            yield Document("", path, file.read_text("utf-8-sig", "replace"), language)


def damaged(document: Document, row: str, others: list[list[Document]]) -> dict[str, bytes | None]:
    source, draws = document.text.encode(), Draws("damage", document.path)
    root = parser_for(row).parse(source).root_node
    return {
        "cut off": damage.cut_off(source, root, draws),
        "conflict": damage.conflict(source, draws),
        "other language": draws.choice(draws.choice(others)).text.encode() if others else None,
        "error page": damage.error_page(draws),
        "template": damage.template(source, root, row, draws),
        "indentation": damage.lost_indentation(source, draws) if row == "python" else None,
    }


def verdicts(document: Document, row: str, child: Child) -> tuple[Reject | None, bool]:
    """Ours, and that of `has_error`, which is given the right grammar and the credit for a hang."""
    try:
        has_error = child.call(damage.has_error, document.text.encode(), row, seconds=SETTINGS.timeout_seconds)
    except ChildDied:
        has_error = True
    (judged,) = judge(Batch([document]), SETTINGS, outline=False)
    return judged if isinstance(judged, Reject) else None, has_error


def measure(row: str, files: dict[str, list[Document]], damage_count: int, list_mistakes: bool) -> list[str]:
    others = [files[other] for other in files if FAMILIES.get(other, other) != FAMILIES.get(row, row)]
    ours, plain, child = defaultdict(list), defaultdict(list), Child()
    for number, document in enumerate(files[row]):
        cases = damaged(document, row, others) if number < damage_count else {}
        for kind, source in {"valid": document.text.encode(), **cases}.items():
            if source is not None:
                case = Document("", document.path, source.decode(), document.language)
                rejection, has_error = verdicts(case, row, child)
                ours[kind].append(rejection is not None)
                plain[kind].append(has_error)
                if list_mistakes and (kind == "valid") == (rejection is not None):
                    print(f"{kind}: {document.path} {rejection or 'kept'}")
    kinds = [kind for kind in KINDS if kind in ours]
    return [
        row,
        str(len(files[row])),
        f"{mean(ours['valid']):.2%} ({mean(plain['valid']):.1%})",
        f"{mean(mean(ours[kind]) for kind in kinds):.1%} ({mean(mean(plain[kind]) for kind in kinds):.1%})",
        *(f"{mean(ours[kind]):.0%} ({mean(plain[kind]):.0%})" if kind in kinds else "" for kind in KINDS),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--half", choices=["tune", "report"], default="report")
    parser.add_argument("--languages", default="", help="a comma-separated list; all by default")
    parser.add_argument("--valid", type=int, default=2000, help="valid files for each language")
    parser.add_argument("--damaged", type=int, default=150, help="how many of them are damaged in each way")
    parser.add_argument("--list", action="store_true", help="name each file that was judged wrongly")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # from compiling other people's Python
    files = sample(options.folders, options.half, options.valid)
    header = ["Language", "Files", "Valid, rejected", "Damaged, caught", *map(str.capitalize, KINDS)]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in options.languages.split(",") if options.languages else files:
        print("|", " | ".join(measure(row, files, options.damaged, options.list)), "|", flush=True)


if __name__ == "__main__":
    main()
