"""The inputs that the speed benchmark derives from the corpus. Each is written once and kept."""

import json
import random
import shutil
from functools import partial, wraps
from itertools import islice, product

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq


def kept(write):
    @wraps(write)
    def shape(corpus, target):
        if not target.exists():
            write(sorted((corpus / "jsonl").glob("*.jsonl")), unfinished := target.with_name(f"partial-{target.name}"))
            unfinished.rename(target)
        return target

    return shape


def lines(files):
    for file in files:
        with file.open("rb") as stream:
            yield from stream


@kept
def tenth(files, target):
    with target.open("wb") as stream:
        stream.writelines(islice(lines(files), 0, None, 10))


@kept
def one_file(files, target):
    with target.open("wb") as stream:
        for file in files:
            with file.open("rb") as source:
                shutil.copyfileobj(source, stream)


@kept
def one_row_group(files, target):
    options = pyarrow.json.ReadOptions(block_size=1 << 24)
    table = pa.concat_tables(pyarrow.json.read_json(file, options) for file in files)
    pq.write_table(table, target, row_group_size=len(table))


def rewrite(file, target, change):
    target.parent.mkdir(exist_ok=True)
    with target.open("w") as stream:
        stream.writelines(json.dumps(change(json.loads(line))) + "\n" for line in lines([file]))


@kept
def four_times(files, target):
    """As forks would hold it: under other repositories and paths."""

    def forked(owner, row):
        return row | {"repo": f"{owner}/{row['repo']}", "path": f"{owner}/{row['path']}"}

    for file, owner in product(files, "abcd"):
        rewrite(file, target / f"{owner}-{file.name}", partial(forked, owner))


@kept
def edited(files, target):
    """One file in a hundred gains a line."""
    rng = random.Random(0)
    for file in files:
        rewrite(file, target / file.name, lambda row: row | {"text": row["text"] + "\n" * (rng.random() < 0.01)})


@kept
def small_repo(files, target):
    """200 of Django's modules."""
    rows = (row for row in map(json.loads, lines(files)) if row["repo"] == "python3-django")
    for row in islice((row for row in rows if row["path"].endswith(".py") and len(row["text"]) > 1000), 200):
        (target / row["path"]).parent.mkdir(parents=True, exist_ok=True)
        (target / row["path"]).write_text(row["text"])


@kept
def tiny_files(_, target):
    for number in range(500_000):
        if number % 1000 == 0:
            (folder := target / str(number // 1000)).mkdir(parents=True)
        (folder / f"m{number}.py").write_text(f"def scaled_{number}(value):\n    return value * {number % 997}\n")
