import hashlib
import json
import random
import tempfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchmarks.dedup_accuracy import find_drops, stage
from fimbeam.pipeline import Recipe
from fimbeam.transforms.dedup.fingerprint import fingerprint_batch
from fimbeam.transforms.dedup.settings import DedupSettings
from fimbeam.transforms.staging.batch import Batch
from tests.manual import ROOT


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
        return find_drops(staged, settings, work, len(documents), fan_out)

    return dedup


@pytest.fixture
def data_set(tmp_path):
    def data_set(documents, name="earlier", skip=(), near=True, edit=lambda table: table):
        """A folder with the manifest and the two index files of a data set that holds the documents."""
        folder = tmp_path / name
        (folder / "index").mkdir(parents=True, exist_ok=True)
        files = [{"path": "README.md", "size": 1, "sha256": "0"}]
        for number in range(2):
            own = documents[number::2]
            table = fingerprint_batch(Batch(own), near).fingerprints.drop_columns("variant")
            for key in ("path", "repo"):
                table = table.add_column(0, key, pa.array([getattr(document, key) for document in own], pa.string()))
            path = f"index/part-{number:05}.parquet"
            pq.write_table(edit(table), folder / path)
            data = (folder / path).read_bytes()
            files.append(
                {"path": path, "size": len(data), "sha256": hashlib.sha256(data).hexdigest(), "rows": len(table)}
            )
        recipe = Recipe().updated({"run.skip": skip, "dedup.near": near}).to_dict()
        released = json.loads((ROOT / "tests/fixtures/format-1/manifest.json").read_text())
        (folder / "manifest.json").write_text(json.dumps(released | {"files": files, "recipe": recipe}))
        return folder

    return data_set
