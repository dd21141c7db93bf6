"""fimbeam beside datatrove and the bare libraries, whole process against whole process, on two cores.

CORPUS and LARGE each hold `jsonl/`, eight files of {"repo", "path", "text"} rows. TOKENIZERS holds a folder for each
vocabulary. Run nothing else meanwhile.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import shapes
from huggingface_hub import snapshot_download
from huggingface_hub.utils import disable_progress_bars
from measure import measure
from same_ids import same_ids

from fimbeam.pipeline import load_tokenizer
from fimbeam.transforms.dataset.manifest import read_manifest, total

HERE = Path(__file__).parent
PLAIN = ("--skip", "all", "--fim-rate", "0")
VOCABULARIES = ("gpt2", "qwen2.5", "starcoder", "codellama", "deepseek-coder")


class Benchmark:
    def __init__(self, arguments):
        self.corpus, self.large, self.scratch = arguments.corpus, arguments.large, arguments.scratch
        self.tokenizers, self.peer_python = arguments.tokenizers, arguments.peer_python
        self.build = cache(self._build)
        self.peer = cache(self._peer)
        self.qwen = ("--tokenizer", self.tokenizers / "qwen2.5")

    def tokenize(self, name):
        theirs = self.peer(name)
        ours = median(self._build, self.corpus / "jsonl", "--tokenizer", self.vocabulary(name), *PLAIN)
        same, different = same_ids(self.corpus / "jsonl", self.scratch / "ours", self.scratch / f"peer-{name}/ids")
        compare(f"tokenize, {name}", ours, "datatrove", theirs)
        print(f"  the same ids for {same:,} files, and not for {len(different)}: {different[:5]}")

    def default(self):
        compare("default recipe", self.build(self.corpus / "jsonl"), "datatrove's tokenizing", self.peer("qwen2.5"))

    def copies(self):
        copied = self.build(shapes.four_times(self.corpus, self.scratch / "four-times"))
        compare("default recipe, every file four times", copied, "once", self.build(self.corpus / "jsonl"))

    def rebuild(self):
        for name, corpus in {"238 MB": self.corpus, "large": self.large}.items():
            cached, fresh = ("--cache", self.fresh("cache")), self.build(corpus / "jsonl")
            compare(f"first build with a cache, {name}", self._build(corpus / "jsonl", *cached), "without", fresh)
            edited = shapes.edited(corpus, self.scratch / f"edited-{corpus.name}")
            compare(f"rebuild after 1% changed, {name}", self._build(edited, *cached), "a fresh build", fresh)

    def wordpiece(self):
        folder = Path(snapshot_download("google-bert/bert-base-cased", allow_patterns=["tokenizer*.json", "vocab.txt"]))
        words = ("--tokenizer", folder, "--set", "tokenizer.family=wordpiece", "--objective", "causal")
        floor = self.floor("reference", self.corpus / "jsonl", folder / "tokenizer.json")
        compare("tokenize, WordPiece", self.build(self.corpus / "jsonl", "--skip", "all", *words), "tokenizers", floor)

    def syntax(self):
        plain = self.build(self.corpus / "jsonl", "--set", "fim.spans=char")
        compare("default recipe", self.build(self.corpus / "jsonl"), "without syntax spans", plain)

    def resume(self):
        whole = self.build(self.corpus / "jsonl")
        command = [sys.executable, "-m", "fimbeam.pipeline", "build", self.corpus / "jsonl", "-o", self.fresh("ours")]
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(command, timeout=0.8 * whole.seconds, capture_output=True)
            sys.exit("The build ended before it could be killed.")
        compare("rerun after SIGKILL at 80%", measure(*command), "a whole run", whole)

    def families(self):
        """On one of the corpus's eight files. The lexical and tree families reject what is not in their languages."""
        for family, name in [
            ("wordpiece", "google-bert/bert-base-cased"),
            ("glm", self.vocabulary("gpt2")),
            ("lexical", self.tokenizers.parent / "codegen"),
            ("tree", self.tokenizers / "santacoder"),
        ]:
            words = ("--tokenizer", name, "--set", f"tokenizer.family={family}", "--objective", "causal")
            ours = self._build(self.corpus / "jsonl/0.jsonl", "--skip", "all", *words)
            size = total(read_manifest(str(self.scratch / "ours")), "bytes") / 1e6
            encoding = float(re.search(r"^  encode +(\S+)", ours.output, re.MULTILINE)[1])
            print(f"{family}: {size:.1f} MB kept in {ours}; {size / encoding:.2f} MB/s a core while encoding")

    def dedup(self):
        ours = self.build(self.corpus / "jsonl", "--skip", "quality,grammar,scrub", "--format", "documents")
        theirs = measure(self.peer_python, HERE / "peer.py", "minhash", self.corpus / "jsonl", self.fresh("peer"))
        compare("read, deduplicate, write", ours, "datatrove's MinHash", theirs)

    def tokenizer_floor(self):
        ours = self.build(self.large / "jsonl", *self.qwen, *PLAIN)
        floor = median(self.floor, "tokenize", self.large / "jsonl", self.saved("qwen2.5")[0])
        compare("tokenize, qwen2.5, large", ours, "bare gigatoken", floor)

    def parser_floor(self):
        floor = self.floor("parse", self.large / "jsonl")
        compare("default recipe, large", self.build(self.large / "jsonl"), "bare tree-sitter", floor)

    def growth(self):
        tenth = self.build(shapes.tenth(self.large, self.scratch / "tenth.jsonl"))
        compare("default recipe, large", self.build(self.large / "jsonl"), "a tenth of it", tenth)

    def workers(self):
        one = self.build(self.large / "jsonl", "--workers", "1")
        compare("default recipe, large", self.build(self.large / "jsonl"), "one worker", one)

    def small(self):
        ours = median(self._build, shapes.small_repo(self.corpus, self.scratch / "django"))
        imports = median(measure, sys.executable, "-c", "import apache_beam")
        compare("default recipe, 200 files", ours, "importing Beam", imports)

    def awkward(self):
        usual = self.build(self.large / "jsonl", *self.qwen, *PLAIN)
        for name, inputs in {
            "one JSON Lines file": [shapes.one_file(self.large, self.scratch / "one.jsonl")],
            "one Parquet row group": [shapes.one_row_group(self.large, self.scratch / "one.parquet")],
            "131,072 tokens a row": [self.large / "jsonl", "--sequence-length", "131072"],
        }.items():
            compare(f"tokenize, large, {name}", self.build(*inputs, *self.qwen, *PLAIN), "eight files", usual)
        tiny = shapes.tiny_files(self.corpus, self.scratch / "tiny")
        floor = self.floor("read", tiny)
        compare("tokenize, 500,000 tiny files", self.build(tiny, *self.qwen, *PLAIN), "reading them", floor)

    def floor(self, job, source, *words):
        preload(source)
        return measure(sys.executable, HERE / "floors.py", job, source, *words)

    def vocabulary(self, name):
        """A folder, so that neither side asks the hub."""
        if name == "gpt2":
            return Path(snapshot_download("openai-community/gpt2", allow_patterns="tokenizer*.json"))
        return self.tokenizers / name

    def saved(self, name):
        """A `tokenizer.json`, the publisher's own where there is one, and the end token."""
        tokenizer, file = load_tokenizer(self.vocabulary(name)), self.vocabulary(name) / "tokenizer.json"
        if not file.exists():
            (folder := self.fresh(f"tokenizer-{name}")).mkdir()
            tokenizer.save(folder)
            file = folder / "tokenizer.json"
        return file, *tokenizer.to_tokens([tokenizer.role("end")])

    def fresh(self, name):
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def _build(self, *words):
        preload(words[0])
        result = measure(
            sys.executable, "-m", "fimbeam.pipeline", "build", *words, "-o", self.fresh("ours"), "--timings"
        )
        with (self.scratch / "builds.log").open("a") as log:
            print(*words, result, result.output, sep="\n", file=log)
        return result

    def _peer(self, name):
        preload(self.corpus / "jsonl")
        job = ("tokenize", self.corpus / "jsonl", self.fresh(f"peer-{name}"), *self.saved(name))
        return measure(self.peer_python, HERE / "peer.py", *job)


def preload(source):
    """Puts a data set in the page cache, so that neither side pays for the disk."""
    for file in [source] if source.is_file() else source.glob("*.jsonl"):
        with file.open("rb") as stream:
            while stream.read(1 << 20):
                pass


def median(job, *words):
    """Of three, for jobs of under 18 s."""
    first = job(*words)
    return statistics.median_low([first, *(job(*words) for _ in range(2 * (first.seconds < 18)))])


def compare(job, ours, other, theirs):
    ratio = ours.seconds / theirs.seconds
    print(
        f"{job}: {ours}; {other}: {theirs}; {ratio:.2f} of its time ({1 / ratio:.1f}x), "
        f"{ours.megabytes / theirs.megabytes:.2f} of its memory"
    )


PARTS = [
    *VOCABULARIES,
    "default",
    "copies",
    "rebuild",
    "wordpiece",
    "syntax",
    "resume",
    "families",
    "dedup",
    "tokenizer_floor",
    "parser_floor",
    "growth",
    "workers",
    "small",
    "awkward",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("corpus", "large", "tokenizers"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    parser.add_argument("--peer-python", type=Path, required=True, help="of an environment with datatrove")
    parser.add_argument("--scratch", type=Path, required=True, help="takes about 8 GB")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    arguments.scratch.mkdir(parents=True, exist_ok=True)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    disable_progress_bars()
    sys.stdout.reconfigure(line_buffering=True)
    benchmark = Benchmark(arguments)
    for part in arguments.only:
        benchmark.tokenize(part) if part in VOCABULARIES else getattr(benchmark, part)()
