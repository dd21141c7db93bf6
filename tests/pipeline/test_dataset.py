import json
import pickle
from itertools import zip_longest

import pytest

from fimbeam.pipeline import Dataset, Recipe, build
from tests.built import records
from tests.needs import module
from tests.samples import corpus, rows_of, write_jsonl

NAME = "``` <img src=x> \x1b[31m.jsonl"


def plain(rows):
    return [{name: list(values) for name, values in row.items()} for row in rows]


@pytest.fixture(scope="module")
def built(tmp_path_factory, toy_tokenizer):
    """A folder for each format, each holding the same rows."""
    root = tmp_path_factory.mktemp("formats")
    source = write_jsonl(root / NAME, [*rows_of(corpus(20)), {"text": ""}])
    settings = {"examples.sequence_length": 128, "output.shard_bytes": 4096, "mix.validation": 0.2, "run.skip": ["all"]}
    for name in ("parquet", "tfrecord", "megatron"):
        recipe = Recipe().updated(settings | {"tokenizer.name": toy_tokenizer, "output.formats": [name, "documents"]})
        build(source, root / name, recipe)
    return root


@pytest.mark.parametrize("name", ["parquet", "tfrecord", "megatron"])
def test_every_format_gives_the_same_rows_in_any_order(built, name):
    expected, rows = records(built / "parquet", "train"), pickle.loads(pickle.dumps(Dataset(built / name)))
    assert (len(rows), plain(rows)) == (len(expected), expected)
    assert plain(rows[index] for index in (-1, 0, 57)) == [expected[-1], expected[0], expected[57]]
    with pytest.raises(IndexError):
        rows[len(rows)]


def test_ranks_share_the_rows_and_resume_with_any_number_of_workers(built):
    rows = Dataset(built / "parquet")
    ranks = [plain(rows.iterate(rank, 7)) for rank in range(7)]
    assert [row for rank in ranks for row in rank] == plain(rows)
    assert {len(rows.indices(rank, 7, even=True)) for rank in range(7)} == {len(rows) // 7}
    shares = [plain(rows.iterate(2, 7, start=3, worker=worker, workers=3, batch_size=2)) for worker in range(3)]
    turns = zip_longest(*([share[at : at + 2] for at in range(0, len(share), 2)] for share in shares), fillvalue=[])
    assert [row for turn in turns for batch in turn for row in batch] == ranks[2][3:]


def test_what_is_not_there_is_a_clear_error(built, tmp_path):
    with pytest.raises(ValueError, match="no test split, only train and validation"):
        Dataset(built / "parquet", "test")
    with pytest.raises(ValueError, match="not a finished data set"):
        Dataset(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ValueError, match="Upgrade fimbeam"):
        Dataset(tmp_path)


@pytest.mark.parametrize("streaming", [False, True])
def test_datasets_finds_the_splits_and_not_the_rejects(built, tmp_path, streaming):
    load = module("datasets").load_dataset
    loaded = load(str(built / "parquet"), streaming=streaming, cache_dir=str(tmp_path))
    assert {split: list(rows) for split, rows in loaded.items()} == {
        split: plain(Dataset(built / "parquet", split)) for split in ("train", "validation")
    }
    documents = load(str(built / "parquet"), "documents", split="train", streaming=streaming, cache_dir=str(tmp_path))
    assert {(row["repo"], row["path"]): row["text"] for row in documents} == corpus(20)
    with pytest.raises(FileNotFoundError):
        load(str(built / "tfrecord"), streaming=streaming, cache_dir=str(tmp_path))


def test_the_card_states_the_build_and_keeps_names_as_text(built):
    card = (built / "parquet/README.md").read_text()
    assert "Of 21 files read, 20 were kept" in card and "mix.validation = 0.2" in card
    assert "\n````text\n``` <img src=x> \\x1b[31m.jsonl\n````\n" in card
