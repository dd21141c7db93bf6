"""The tree family on a folder of Python or Java: round trips, prefixes, random edits and throughput.

    python benchmarks/trees.py python FOLDER --tokenizer NAME_OR_PATH [--sample N] [--edited N]

The judge of a round trip is the language's own parser: CPython's `ast.dump`, or javac's tree (which needs a JDK).
Files that it cannot parse do not count.
"""

import argparse
import ast
import json
import resource
import subprocess
import tempfile
import time
import tokenize
import warnings
from collections import Counter
from pathlib import Path

from tree_oracle import Oracle, edits

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.tokenizers.families import create_tokenizer, load_tokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings
from fimbeam.transforms.tokenizers.tree.source import find_source

EDITS_A_FILE, LONGEST_EDITED = 200, 1500
JAVAC = """
import com.sun.source.util.JavacTask;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.tools.*;

class Dump {
    public static void main(String[] arguments) throws Exception {
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        for (var paths = new Scanner(System.in); paths.hasNextLine(); ) {
            var faults = new DiagnosticCollector<JavaFileObject>();
            var task = compiler.getTask(null, files, faults, null, null, files.getJavaFileObjects(paths.nextLine()));
            var tree = ((JavacTask) task).parse().iterator().next().toString().getBytes(StandardCharsets.UTF_8);
            var parsed = faults.getDiagnostics().stream().noneMatch(it -> it.getKind() == Diagnostic.Kind.ERROR);
            var digest = java.security.MessageDigest.getInstance("SHA-256").digest(tree);
            System.out.println(parsed ? Base64.getEncoder().encodeToString(digest) : "");
        }
    }
}
"""


def python_dump(text):
    try:
        return ast.dump(ast.parse(text))
    except (SyntaxError, ValueError):
        return ""


class Javac:
    def __init__(self, folder):
        self.file = Path(folder, "Sample.java")
        Path(folder, "Dump.java").write_text(JAVAC)
        command = ["java", "-XX:TieredStopAtLevel=1", "Dump.java"]
        self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def __call__(self, text):
        self.file.write_text(text, "utf-8")
        print(self.file, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()


def read(path):
    try:
        with tokenize.open(path) if path.suffix == ".py" else path.open(encoding="utf-8") as file:
            return file.read()
    except (SyntaxError, UnicodeError):
        return None


def round_trips(tokenizer, paths, dump):
    """Returns the short sequences."""
    counts, short, seconds = Counter(), [], 0
    for path in paths:
        text = read(path)
        if text is None or not (expected := dump(text)):
            counts["not counted: the language's own parser refuses them"] += 1
            continue
        counts["files"] += 1
        counts["bytes"] += len(text.encode())
        started = time.perf_counter()
        try:
            ids = tokenizer.encode(text).tolist()
        except Rejection as rejection:
            counts[f"rejected: {rejection.reason}"] += 1
            print(f"  {path}: {rejection.reason}, {rejection.detail}")
            continue
        finally:
            seconds += time.perf_counter() - started
        if dump(tokenizer.decode(ids)) == expected:
            counts["same tree"] += 1
        else:
            counts["another tree"] += 1
            print(f"  {path}: another tree")
        checker = tokenizer.checker()
        counts["prefixes"] += len(ids)
        counts["prefixes accepted"] += sum(checker.advance([index]) for index in ids)
        counts["complete at the end"] += checker.is_complete
        if 50 <= len(ids) <= LONGEST_EDITED:
            short.append(ids)
    show(counts)
    print(f"round trips: {counts['same tree'] / counts['files']:.2%}")
    print(f"encoding, with its rebuild check: {counts['bytes'] / seconds / 1e6:.2f} MB/s of wall time")
    print(f"peak memory, without the parser's: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB")
    return short


def random_edits(tokenizer, leaves, grammar, sequences):
    counts = Counter()
    for number, ids in enumerate(sequences):
        oracle = Oracle(grammar, tokenizer, leaves)
        counts["sequences"] += 1
        counts["sequences that the oracle accepts unedited"] += oracle.accepts(oracle.parse(ids))
        for edited in edits(ids, tokenizer, EDITS_A_FILE, number):
            checker = tokenizer.checker()
            accepted = checker.advance(edited) and checker.is_complete
            root = oracle.parse(edited)
            verdict = "follow the grammar" if oracle.accepts(root) else "break the grammar"
            balance = "balanced" if root else "unbalanced"
            counts[f"{balance} edits that {verdict}, {'accepted' if accepted else 'refused'}"] += 1
    counts["balanced edits that break the grammar, accepted"] += 0
    show(counts)


def show(counts):
    for name, count in sorted(counts.items()):
        print(f"{count:>12,}  {name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=["python", "java"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokenizer", required=True, help="the BPE tokenizer for the leaves")
    parser.add_argument("--sample", type=int, help="this many files, chosen by a hash of their paths")
    parser.add_argument("--edited", type=int, default=100, help="how many short files get random edits")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    language, folder = arguments.language, arguments.folder
    found = (path.relative_to(folder) for path in folder.rglob("*.py" if language == "python" else "*.java"))
    names = sorted((name for name in found if "site-packages" not in name.parts), key=lambda name: hash64(str(name)))
    tokenizer, _ = create_tokenizer(TokenizerSettings(name=arguments.tokenizer, family="tree", grammar=language))
    with tempfile.TemporaryDirectory() as scratch:
        dump = python_dump if language == "python" else Javac(scratch)
        short = round_trips(tokenizer, [folder / name for name in names[: arguments.sample]], dump)
        if isinstance(dump, Javac):
            dump.process.communicate()
    grammar = json.loads(bytes(find_source(language).grammar))
    random_edits(tokenizer, load_tokenizer(arguments.tokenizer), grammar, short[: arguments.edited])


if __name__ == "__main__":
    main()
