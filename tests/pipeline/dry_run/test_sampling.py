import gzip
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fimbeam.pipeline.dry_run import sampling
from fimbeam.pipeline.dry_run.sampling import Sampler
from fimbeam.transforms.read.inputs import list_input
from fimbeam.transforms.read.settings import ReadSettings
from tests.samples import python_file, rows_of, write_jsonl, write_tree

FILES = {("r", f"{number:03}.py"): python_file(number, 8 + number % 5) for number in range(400)}
SIZE = sum(map(len, FILES.values()))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    home = tmp_path_factory.mktemp("inputs")
    write_tree(home, FILES)
    (home / "a.jsonl.gz").write_bytes(gzip.compress(write_jsonl(home / "a.jsonl", rows_of(FILES)).read_bytes()))
    (home / "a.json").write_text(json.dumps(rows_of(FILES)))
    pq.write_table(pa.Table.from_pylist(rows_of(FILES)), home / "a.parquet", row_group_size=50)
    for kind in ("zip", "tar", "xztar"):
        shutil.make_archive(home / "a", kind, home / "r")
    (home / "shards").mkdir()
    for number in range(100):
        write_jsonl(home / f"shards/{number}.jsonl", rows_of(FILES)[number::100])
    return home


def sampler(paths, budget, seed=0):
    sources = [source for number, path in enumerate(paths) for source in list_input(str(path), number, ReadSettings())]
    return Sampler(sources, ReadSettings(), budget, seed)


@pytest.mark.parametrize(
    "name", ["r", "a.jsonl", "a.json", "a.jsonl.gz", "a.parquet", "a.zip", "a.tar", "a.tar.xz", "shards"]
)
def test_a_tenth_stands_for_the_whole_and_a_small_input_is_read_whole(inputs, name):
    part = sampler([inputs / name], SIZE // 10)
    records = list(part.records())
    assert sum(len(record.text) for record, _ in records) < SIZE / 7
    assert sum(weight for _, weight in records) == pytest.approx(len(FILES), rel=0.15)
    assert sum(len(record.text) * weight for record, weight in records) == pytest.approx(SIZE, rel=0.15)
    assert part.heads_only == name.endswith((".json", ".gz", ".tar", ".xz"))
    whole = sampler([inputs / name], 2 * SIZE).records()
    assert sorted((record.text, weight) for record, weight in whole) == sorted((text, 1) for text in FILES.values())


def test_a_long_listing_is_thinned_and_still_stands_for_the_whole(inputs, monkeypatch):
    monkeypatch.setattr(sampling, "_LISTED_FILES", 150)
    records = list(sampler([inputs / "r"], 2 * SIZE).records())
    assert 60 < len(records) <= 150
    assert sum(weight for _, weight in records) == pytest.approx(len(FILES))
    assert sum(len(record.text) * weight for record, weight in records) == pytest.approx(SIZE, rel=0.05)


def test_the_seed_decides_and_every_input_is_drawn_from_all_over(inputs, monkeypatch):
    monkeypatch.setattr(sampling, "_WINDOW", 8192)

    def drawn(seed):
        records = sampler([inputs / "r", inputs / "a.jsonl"], SIZE // 5, seed).records()
        return [(record.input, record.path) for record, _ in records]

    assert drawn(0) == drawn(0) != drawn(1)
    assert {(number, path[0]) for number, path in drawn(0)} == {(number, top) for number in (0, 1) for top in "0123"}


def test_the_end_of_a_long_stream_is_never_reached(inputs, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "_PROBE", 1 << 18)
    (path := tmp_path / "cut.jsonl.gz").write_bytes(((inputs / "a.jsonl.gz").read_bytes() * 10)[:-100])
    weights = [weight for _, weight in sampler([path], SIZE // 10).records()]
    assert sum(weights) == pytest.approx(10 * len(FILES), rel=0.5)
