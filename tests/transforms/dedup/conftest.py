import hashlib
import json
import random
import tempfile

import pyarrow.parquet as pq
import pytest

from benchmarks.dedup_accuracy import drops_by_position, find_duplicates, stage
from fimbeam.transforms.dedup.fingerprint import INDEX_COLUMNS, fingerprints
from fimbeam.transforms.dedup.settings import DedupSettings


@pytest.fixture
def code():
    def code(seed, lines=100, start=0):
        """Lines `start` onwards of an endless program, of six tokens a line."""
        draws = (random.Random(f"{seed}/{line}") for line in range(start, start + lines))
        return "".join("v{} = f{}({})\n".format(*draw.sample(range(10**6), 3)) for draw in draws)

    return code


@pytest.fixture
def dedup(tmp_path):
    def dedup(documents, parts=2, fan_out=128, **keys):
        """The reason and detail of each dropped document, by its position."""
        work, settings = tempfile.mkdtemp(dir=tmp_path), DedupSettings(**keys)
        staged = stage(documents, settings, work, parts)
        return drops_by_position(find_duplicates(staged, settings, work, len(documents), fan_out), parts)

    return dedup


@pytest.fixture
def data_set(tmp_path):
    def data_set(documents, name="earlier", skip=(), near=True, edit=lambda table: table):
        """A folder with the manifest and the two index files of a data set that holds the documents."""
        folder = tmp_path / name
        (folder / "index").mkdir(parents=True, exist_ok=True)
        files = [{"path": "README.md", "size": 1, "sha256": "0"}]
        for number in range(2):
            table = fingerprints(documents[number::2], "part", DedupSettings(near=near))
            path = f"index/part-{number:05}.parquet"
            pq.write_table(edit(table.select(["repo", "path", *INDEX_COLUMNS])), folder / path)
            data = (folder / path).read_bytes()
            files.append(
                {"path": path, "size": len(data), "sha256": hashlib.sha256(data).hexdigest(), "rows": len(table)}
            )
        recipe = {"run": {"skip": skip}, "dedup": {"near": near}}
        (folder / "manifest.json").write_text(json.dumps({"files": files, "recipe": recipe}))
        return folder

    return data_set
