"""Names the language of each of Linguist's samples, and counts the right, wrong and unknown answers.

usage: python benchmarks/languages.py SAMPLES [--misses]

SAMPLES is the folder `samples` of github-linguist/linguist, which has a folder for each language. An answer is right if
it is our name for that folder's language. Exits with status 1 unless, among the common languages, at least 95% are
right and under 1% wrong.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from fimbeam.transforms.syntax.languages import language_of, needs_text, normal_language

COMMON = """
ABAP, ActionScript, Apex, AppleScript, AsciiDoc, Assembly, Astro, AutoHotkey, Awk, Batchfile, Blade, C, C#, C++,
Clojure, CMake, COBOL, CoffeeScript, Common Lisp, Crystal, CSS, CSV, Cuda, D, Dart, Diff, Dockerfile, Elixir, Elm,
Emacs Lisp, Erlang, F#, Fortran, GDScript, GLSL, Go, GraphQL, Groovy, Haskell, HCL, HLSL, HTML, INI, Java, JavaScript,
JSON, Jsonnet, Julia, Jupyter Notebook, Kotlin, Less, Lua, Makefile, Markdown, MATLAB, Meson, Nim, Nix, Objective-C,
Objective-C++, OCaml, Pascal, Perl, PHP, PowerShell, Prolog, Protocol Buffer, Puppet, PureScript, Python, QML, R,
Racket, reStructuredText, Rocq Prover, Ruby, Rust, SAS, Scala, Scheme, SCSS, Shell, SQL, Starlark, Svelte, Swift,
SystemVerilog, Tcl, TeX, TOML, TSX, TypeScript, Verilog, VHDL, Vim script, Visual Basic .NET, Vue, XML, YAML, Zig
"""
VERDICTS = ("right", "wrong", "unknown")


def answers(samples: Path) -> Iterator[tuple[str, str, str]]:
    """Each sample's language and name, and the language that a build gives it."""
    for file in sorted(filter(Path.is_file, samples.glob("*/**/*"))):
        is_read = language_of(file.name) or needs_text(file.name)
        text = file.read_text("utf-8-sig", errors="replace") if is_read else ""
        yield file.relative_to(samples).parts[0], file.name, language_of(file.name, text)


def verdict(language: str, answer: str) -> str:
    # Linguist's Shell holds the dialects, which have names of their own here.
    is_dialect = language == "Shell" and answer in ("zsh", "tcsh")
    return "right" if answer == normal_language(language) or is_dialect else "wrong" if answer else "unknown"


def row(title: str, counts: Counter[str]) -> str:
    cells = (f"{counts[name]} ({counts[name] / counts.total():.1%})" for name in VERDICTS)
    return f"| {title} | {counts.total()} | {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the common languages' samples that are not right")
    arguments = parser.parse_args()
    common_languages = {name.strip() for name in COMMON.split(",")}
    common: Counter[str] = Counter()
    every: Counter[str] = Counter()
    for language, name, answer in answers(arguments.samples):
        every[found := verdict(language, answer)] += 1
        if language in common_languages:
            common[found] += 1
            if arguments.misses and found != "right":
                print(f"{language}/{name}: {answer or 'unknown'}")
    if not common:
        parser.error(f"{arguments.samples} is not Linguist's folder of samples")
    print("| Languages | Samples | Right | Wrong | Unknown |\n|---|---|---|---|---|")
    print(row(f"{len(common_languages)} common", common), row("All", every), sep="\n")
    return int(common["right"] < 0.95 * common.total() or common["wrong"] >= 0.01 * common.total())


if __name__ == "__main__":
    sys.exit(main())
