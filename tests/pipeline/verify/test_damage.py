"""Each field of the manifest and each column of the rows is damaged in turn, and the checksums are made right."""

import json
import re
import shutil
from copy import deepcopy
from functools import reduce
from operator import getitem

import pyarrow.parquet as pq
import pytest

from fimbeam.pipeline.inspection.built import Built
from fimbeam.pipeline.verify.checks import verify
from fimbeam.transforms.dataset.manifest import DamagedManifest
from tests.pipeline.commands.test_verify import edit_manifest, edit_rows

SMALL = {"output.shard_bytes": 1 << 20}
# These tell how the data set was made, and nothing else in it can confirm them.
HEARSAY = re.compile(r"versions|request|input|recipe|notes|warnings|tokenizer\.engine|counts\.unparsed")


@pytest.fixture
def copy(data_set, tmp_path):
    return lambda settings: shutil.copytree(data_set(SMALL | settings), tmp_path / "copy")


def faults(folder):
    try:
        return [line for line in verify(Built.open(str(folder))).lines() if ": " in line]
    except DamagedManifest as error:
        return [str(error)]


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def changed(value):
    return value + 1 if isinstance(value, int) else f"{value or ''}x"


@pytest.mark.parametrize(
    "settings",
    [{"output.formats": ["megatron"], "mix.validation": 0.3}, {"examples.objective": "mlm"}],
    ids=["fim", "mlm"],
)
def test_a_changed_field_of_the_manifest_is_caught(copy, settings):
    folder, missed = copy(settings), []
    sound = json.loads((folder / "manifest.json").read_text())
    for (*parents, key), value in leaves(sound):
        name = ".".join(map(str, [*parents, key]))
        # One bin stands for its histogram.
        if not HEARSAY.match(name) and name != "format_version" and not ("histograms" in parents and key):
            reduce(getitem, parents, manifest := deepcopy(sound))[key] = changed(value)
            (folder / "manifest.json").write_text(json.dumps(manifest))
            missed += [name] * (not faults(folder))
    assert missed == []


def test_swapped_sentinels_are_named(copy):
    edit_manifest(folder := copy({}), lambda it: it["tokenizer"]["roles"].update(fim_middle=3, fim_suffix=2))
    assert faults(folder) == [
        "manifest.json: tokenizer.roles.fim_middle is 3, and tokenizer/ gives 2",
        "manifest.json: tokenizer.roles.fim_suffix is 2, and tokenizer/ gives 3",
    ]


def test_a_recipe_that_does_not_fit_the_rows_is_caught(copy):
    folder = copy({})
    sound = (folder / "manifest.json").read_text()
    for section, key, value in [
        ("examples", "objective", "causal"),
        ("examples", "sequence_length", 512),
        ("fim", "rate", 0),
        ("fim", "spm_rate", 1),
        ("fim", "completion_mask", True),
        ("repo", "mode", "repository"),
        ("pack", "mode", "single"),
        ("pack", "pad", True),
        ("mix", "validation", 0.5),
        ("output", "formats", ["parquet", "tfrecord"]),
        ("output", "formats", ["documents"]),
    ]:
        (manifest := json.loads(sound))["recipe"][section][key] = value
        (folder / "manifest.json").write_text(json.dumps(manifest))
        assert faults(folder), key


@pytest.mark.parametrize(
    "settings",
    [
        {"fim.completion_mask": True, "pack.pad": True},
        {"fim.completion_mask": True, "repo.mode": "repository", "repo.template": "deepseek", "fim.rate": 1},
        {"examples.objective": "causal", "pack.mode": "concatenate"},
        {"examples.objective": "glm", "pack.pad": True},
        {"examples.objective": "mlm", "pack.pad": True},
        {"examples.objective": "span-corruption"},
    ],
    ids=["fim", "repo", "causal", "glm", "mlm", "span-corruption"],
)
def test_a_changed_column_of_the_rows_is_caught(copy, settings):
    folder, shard, missed = copy(settings), "train/part-00000.parquet", []
    sound = pq.read_table(folder / shard).to_pylist()
    # An ordinary token that became another of the same length cannot be told.
    for name in [name for name in sound[0] if name != "input_ids"]:
        for row, place in ((1, 0), (2, -1)):
            (damaged := deepcopy(sound))[row][name][place] = changed(sound[row][name][place])
            edit_rows(folder, shard, lambda rows, damaged=damaged: rows.__setitem__(slice(None), damaged))
            missed += [(name, place)] * (not faults(folder))
    assert missed == []


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        (0, 10**6, "is out of range"),
        (-(10**6), 0, "is out of range"),
        (10**6, 10**6, "is out of range"),
        (-1, 0, "its middle has"),
        (-1, -1, "its suffix has"),
    ],
)
def test_a_middle_that_was_moved_is_named(copy, start, end, message):
    def move(rows):
        row = next(row for row in rows if row["middle_starts"][0] > row["byte_starts"][0])
        row["middle_starts"][0] += start
        row["middle_ends"][0] += end

    edit_rows(folder := copy({"fim.rate": 1, "fim.spm_rate": 0}), "train/part-00000.parquet", move)
    (fault,) = faults(folder)
    assert fault.startswith("train/part-00000.parquet: an example in row") and message in fault


def test_the_index_and_the_documents_must_agree(copy):
    folder = copy({"output.formats": ["documents"]})
    edit_rows(folder, "index/part-00000.parquet", lambda rows: rows[0].update(path="other.py"))
    assert faults(folder) == ["documents/: it differs from index/ in one of id, repo, path, language, split, size"]
