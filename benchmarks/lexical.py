"""How much real code survives the lexical family, and how close its Java and C++ tokens are to tree-sitter's.

python benchmarks/lexical.py CORPUS CODEGEN_FOLDER [--files 300] [--set spell_unknown]

A file survives if it has the same syntax tree after encoding and decoding, apart from comments, docstrings and the
whitespace in macros. Only files that parse without errors are sampled.
"""

import argparse
import ast
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

import tree_sitter_cpp
import tree_sitter_java
from tree_sitter import Language, Node, Parser

from fimbeam.transforms.core.draws import hash64
from fimbeam.transforms.core.errors import Rejection
from fimbeam.transforms.tokenizers.lexical.tokenizer import LexicalTokenizer
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

SUFFIXES = {"python": (".py",), "java": (".java",), "c++": (".h", ".hpp", ".tcc", ".cc", ".cpp")}
PARSERS = {"java": Parser(Language(tree_sitter_java.language())), "c++": Parser(Language(tree_sitter_cpp.language()))}
WHOLE = ("string_literal", "character_literal", "char_literal", "raw_string_literal")
LARGEST = 100_000


def leaves(root: Node) -> Iterator[str]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.child_count and node.type not in WHOLE:
            waiting += reversed(node.children)
        elif "comment" not in node.type and (text := node.text.decode().strip()):
            yield "".join(text.split()) if node.type == "preproc_arg" or text[0] == "#" else text


def meaning(text: str, language: str) -> object:
    """None if the text does not parse."""
    if language != "python":
        root = PARSERS[language].parse(text.encode()).root_node
        return None if root.has_error else list(leaves(root))
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return None
    for node in ast.walk(tree):
        for name in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, name, None), list):
                block[:] = [it for it in block if not (isinstance(it, ast.Expr) and isinstance(it.value, ast.Constant))]
                block[:] = [it for it in block if not isinstance(it, ast.Pass)]
    return ast.dump(tree)


def sample(corpus: Path, language: str, count: int) -> Iterator[tuple[Path, str, object]]:
    paths = [path for path in corpus.rglob("*") if path.suffix in SUFFIXES[language] and path.is_file()]
    for path in sorted(paths, key=lambda path: hash64(path.relative_to(corpus).as_posix())):
        text = path.read_text(errors="replace")
        if 0 < len(text) < LARGEST and (before := meaning(text, language)):
            yield path, text, before
            if not (count := count - 1):
                return


def matching(ours: list[str], theirs: list[str]) -> int:
    ours, theirs = (["".join(token.replace("NEW_LINE", "").split()) for token in it] for it in (ours, theirs))
    ours = list(filter(None, ours))
    if ours == theirs:
        return len(theirs)
    return sum(block.size for block in SequenceMatcher(None, ours, theirs).get_matching_blocks())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("codegen")
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--set", action="append", default=[], help="a tokenizer switch to turn on")
    parser.add_argument("--list", action="store_true", help="name the files that do not survive")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tokenizer = LexicalTokenizer.create(TokenizerSettings(name=arguments.codegen, **dict.fromkeys(arguments.set, True)))
    bare = LexicalTokenizer.create(
        TokenizerSettings(name=arguments.codegen, keep_comments=False, process_strings=False)
    )
    print("| Language | Files | Survive | Changed, with <unk> | Changed | Rejected | Tokens as tree-sitter's | MB/s |")
    for language in SUFFIXES:
        counts: Counter[str] = Counter()
        seconds = 0.0
        for path, text, before in sample(arguments.corpus, language, arguments.files):
            counts.update(files=1, size=len(text.encode()))
            start = time.process_time()
            try:
                ids = tokenizer.encode(text, language=language).tolist()
            except Rejection:
                counts["rejected"] += 1
                continue
            seconds += time.process_time() - start
            survives = meaning(tokenizer.decode(ids, language=language), language) == before
            outcome = "survive" if survives else "unknown" if tokenizer.role("unknown") in ids else "changed"
            counts[outcome] += 1
            if arguments.list and not survives:
                print(outcome, path)
            if isinstance(before, list):
                counts.update(leaves=len(before), matching=matching(bare.tokenize(text, language), before))
        cells = [counts[name] for name in ("files", "survive", "unknown", "changed", "rejected")]
        agreement = f"{counts['matching'] / counts['leaves']:.2%}" if counts["leaves"] else ""
        print("", language, *cells, agreement, f"{counts['size'] / 1e6 / (seconds or 1):.1f}", "", sep=" | ")


if __name__ == "__main__":
    main()
