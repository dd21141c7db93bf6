"""Compares the imports that patterns resolve with those that each language's own tools resolve, and checks the order.

usage: python benchmarks/imports.py FOLDER [--repos NAME...]

FOLDER holds the repos `python3-django`, `python3-sympy` and `golang-1.19-src`. A link is a file and a module or package
of its own repo that it imports. Python's come from `ast` and `importlib`, and Go's from `go/parser` and `go/build`,
which need the `go` command. As in a build, the patterns see no empty file, no `go.mod` and no source root.
Exits with status 1 if, outside a cycle, a file precedes one that it imports.
"""

import argparse
import ast
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import resolve_name
from pathlib import Path

from fimbeam.transforms.objectives.repos.order import dependency_order
from fimbeam.transforms.syntax.imports.links import Links, scan_imports
from fimbeam.transforms.syntax.languages import language_of

Link = tuple[Path, Path]
Truth = dict[Link, list[Path]]
"""Each link, with the files that it imports."""
GO_IMPORTS = """package main

import ("bufio"; "fmt"; "go/build"; "go/parser"; "go/token"; "os"; "path/filepath"; "strconv")

func main() {
    context := build.Default
    context.GOROOT, context.GOPATH = os.Args[1], ""
    for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
        file, _ := parser.ParseFile(token.NewFileSet(), lines.Text(), nil, parser.ImportsOnly)
        if file.Name.Name != "main" { fmt.Printf("%s\\t\\n", lines.Text()) }
        for _, spec := range file.Imports {
            path, _ := strconv.Unquote(spec.Path.Value)
            if found, err := context.Import(path, filepath.Dir(lines.Text()), build.FindOnly); err == nil {
                fmt.Printf("%s\\t%s\\n", lines.Text(), found.Dir)
            }
        }
    }
}
"""


def python_links(root: Path, files: list[Path]) -> Truth:
    return {link: [link[1]] for link in python_imports(root, files)}


def python_imports(root: Path, files: list[Path]) -> Iterator[Link]:
    @cache
    def find(name: str) -> Path | None:
        spec, folders = None, [str(root)]
        for part in name.split("."):
            if not (spec := PathFinder.find_spec(part, folders)):
                return None
            # The folder itself, since a namespace package's own list of them would import its parent.
            folders = [str(Path(folders[0], part))]
        return Path(spec.origin) if spec and spec.origin else None

    for file in files:
        package = ".".join(file.parent.relative_to(root).parts)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((file, found) for alias in node.names if (found := find(alias.name)))
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                modules = (find(f"{module}.{alias.name}") or find(module) for alias in node.names)
                yield from ((file, found) for found in modules if found)


def go_links(root: Path, files: list[Path]) -> Truth:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "imports.go").write_text(GO_IMPORTS)
        command = ["env", "GO111MODULE=off", "GOTOOLCHAIN=local", "go", "run", "imports.go", str(root.parent)]
        listed = "\n".join(map(str, files))
        found = subprocess.run(command, cwd=folder, input=listed, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = [line.split("\t") for line in found.splitlines()]
    packages = defaultdict(list)
    for file in (Path(file) for file, package in rows if not package and not file.endswith("_test.go")):
        packages[file.parent].append(file)
    return {(Path(file), Path(package, "*.go")): packages[Path(package)] for file, package in rows if package}


REPOS = {
    "python3-django": ("usr/lib/python3/dist-packages", "*.py", python_links),
    "python3-sympy": ("usr/lib/python3/dist-packages", "*.py", python_links),
    "golang-1.19-src": ("usr/share/go-1.19/src", "*.go", go_links),
}


def misplaced(edges: dict[int, set[int]], order: list[int]) -> tuple[int, int]:
    """How many files stand before one that they import: in all, and where that one does not lead back to them."""
    place = {number: place for place, number in enumerate(order)}
    early = [(file, other) for file, others in edges.items() for other in others if place[other] > place[file]]
    reach: dict[int, set[int]] = {}
    for start in {other for _, other in early}:
        reach[start], pending = {start}, [start]
        while pending:
            pending += (new := edges.get(pending.pop(), set()) - reach[start])
            reach[start] |= new
    return len(early), sum(file not in reach[other] for file, other in early)


def measure(repo: Path) -> int:
    source, pattern, true_links = REPOS[repo.name]
    files = sorted(file for file in repo.rglob(pattern) if file.is_file() and file.read_bytes().strip())
    paths = [str(file.relative_to(repo)) for file in files]
    languages = list(map(language_of, paths))
    imports = list(map(scan_imports, (file.read_text(errors="replace") for file in files), languages))
    links = Links(repo.name, paths, languages, imports)
    numbers = {file: number for number, file in enumerate(files)}
    # Go's tools ignore testdata, whose imports are often meant to fail.
    judged = [file for file in files if file.is_relative_to(repo / source) and "testdata" not in file.parts]
    found = {(file, repo.parent / name[1:]) for file in judged for name in links.of(numbers[file])}
    true, edges = set(), defaultdict(set)
    for (file, other), members in true_links(repo / source, judged).items():
        if imported := {numbers[member] for member in members if member in numbers} - {numbers[file]}:
            true.add((file, other))
            edges[numbers[file]] |= imported
    early, outside = misplaced(edges, dependency_order(links, len(files)))
    right = len(found & true)
    print(f"{repo.name}: {len(judged):,} files, {len(true):,} links")
    print(f"  resolved {right / len(true):.2%} ({len(true) - right:,} missed)")
    print(f"  correct  {right / len(found):.2%} ({len(found) - right:,} of the links found are not imports)")
    print(f"  a file precedes one that it imports {early:,} times, {outside:,} of them outside a cycle")
    for kind, wrong in {"missed": true - found, "extra": found - true}.items():
        for file, other in sorted(wrong)[:3]:
            print(f"    {kind}: {file.relative_to(repo / source)} -> {other.relative_to(repo)}")
    return outside


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repos", nargs="+", choices=REPOS, default=REPOS)
    arguments = parser.parse_args()
    sys.exit(sum(measure(arguments.folder.resolve() / name) for name in arguments.repos) > 0)
