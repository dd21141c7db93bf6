"""S3 against SeaweedFS, and GCS against an emulator."""

import io
import os
import random
import signal
import subprocess

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions

from fimbeam.transforms import Deduplicate, MakeExamples, PackRows, ReadCode, WriteRows, storage
from fimbeam.transforms.core.errors import RequestError
from tests.cluster.flaky import Flaky
from tests.cluster.servers import FLAGS, command, data_set, fimbeam, free_port, refusal, succeeded, until
from tests.samples import corpus, write_tree

DATA = random.Random(0).randbytes(300_000)
OUTAGE_SECONDS = float(os.environ.get("FIMBEAM_TEST_OUTAGE", "6"))
"""Longer than the clients themselves try. The tests of `Patience` take minutes, on a clock of their own."""


def test_an_object_reads_back_whole_and_in_parts(bucket):
    storage.write(path := f"{bucket[0]}/a b/größe[1].bin", DATA[:10], memoryview(DATA[10:]))
    storage.write(empty := f"{bucket[0]}/empty")
    assert storage.read(path) == DATA and storage.read(empty) == storage.read(empty, 0, 5) == b""
    for offset, length in [(0, 1), (1000, 17), (299_990, 100), (300_000, 1), (5, 0)]:
        assert storage.read(path, offset, length) == DATA[offset : offset + length]
    assert storage.read(path, 299_000) == DATA[299_000:]
    with storage.open_file(path) as file:
        assert file.read() == DATA
        assert file.seek(-8, io.SEEK_END) == len(DATA) - 8 and file.read() == DATA[-8:]
    assert sorted(storage.walk(bucket[0])) == [storage.entry(path), storage.entry(empty)]
    assert storage.children(bucket[0]) == ["a b/", "empty"]
    assert (
        storage.is_file(path) and not storage.is_file(bucket[0]) and not storage.is_file(bucket[0].rpartition("/")[0])
    )
    with pytest.raises(FileNotFoundError):
        storage.read(f"{path}.other")


def test_the_stamp_changes_with_the_content(bucket):
    storage.write(path := f"{bucket[0]}/file", b"one")
    before = storage.entry(path)
    storage.write(path, b"two")
    assert storage.entry(path) != before


def test_moving_and_deleting_pass_over_what_is_gone(bucket):
    folder = bucket[0]
    for number in range(120):
        storage.write(f"{folder}/from/{number}", b"%d" % number)
    storage.move((f"{folder}/from/{number}", f"{folder}/to/{number}") for number in range(110, 125))
    assert [storage.read(entry.path) for entry in sorted(storage.walk(f"{folder}/to"))] == [
        b"%d" % number for number in range(110, 120)
    ]
    storage.delete(f"{folder}/from/{number}" for number in range(1, 130))
    assert storage.children(f"{folder}/from") == ["0"]
    storage.delete_folder(folder)
    assert not list(storage.walk(folder))


def test_a_small_read_is_one_request_for_those_bytes(s3):
    storage.configure(s3[1])
    storage.write(path := f"{s3[0]}/ranged", DATA)
    ranges = []
    events = storage._store(path).store._client.meta.events
    events.register("before-send", lambda request, **_: ranges.append(request.headers["Range"]))
    assert storage.read(path, 1000, 17) == DATA[1000:1017]
    storage.configure({})
    assert ranges == [b"bytes=1000-1016"]


def test_a_build_within_a_store_equals_the_local_one(bucket, source, local):
    folder, flags = bucket
    storage.write(f"{folder}/in/rows.jsonl", source.read_bytes())
    words = [f"{folder}/in", "-o", f"{folder}/out", *FLAGS, *flags]
    succeeded(fimbeam(*words, "--workers=2"))
    assert "Nothing was done" in succeeded(fimbeam(*words))
    assert data_set(f"{folder}/out") == local


@pytest.mark.parametrize("bucket", ["s3"], indirect=True)
def test_more_passes_change_no_byte(bucket, source, local):
    """The local run's shards, which are more than two, took one pass."""
    succeeded(fimbeam(source, "-o", bucket[0], *FLAGS, *bucket[1], "--set=run.fan_out=2"))
    assert data_set(bucket[0]) == local


@pytest.mark.parametrize("bucket", os.environ.get("FIMBEAM_TEST_STORES", "s3").split(), indirect=True)
def test_a_store_that_fails_one_request_in_five_and_is_then_down_gives_the_same_bytes(bucket, source, tmp_path):
    folder, flags = bucket
    storage.write(f"{folder}/in/rows.jsonl", source.read_bytes())
    target = flags[0].partition("=")[2] if flags else os.environ["STORAGE_EMULATOR_HOST"]
    recipe = ["--set=read.batch_bytes=100000", "--set=tokenizer.vocab_size=1000", "--workers=2"]
    with Flaky(target, down_after=40, down_seconds=OUTAGE_SECONDS) as proxy:
        environment = os.environ | {"AWS_ENDPOINT_URL": proxy.url, "STORAGE_EMULATOR_HOST": proxy.url}
        # Without the client's own retries, ours meet every fault.
        succeeded(fimbeam(f"{folder}/in", "-o", f"{folder}/out", *recipe, env=environment | {"AWS_MAX_ATTEMPTS": "1"}))
        proxy.shutdown()
    assert proxy.back_at
    succeeded(fimbeam(source, "-o", tmp_path, *recipe))
    assert data_set(f"{folder}/out") == data_set(tmp_path)


def test_the_exported_transforms_take_the_pipeline_s_options(s3, source, toy_recipe):
    storage.configure(s3[1])
    home = f"{s3[0]}/exported"
    storage.write(f"{home}/rows.jsonl", source.read_bytes())
    storage.configure({})
    pipeline = beam.Pipeline("FnApiRunner", PipelineOptions([], **s3[1]))
    documents = pipeline | ReadCode(f"{home}/rows.jsonl") | Deduplicate(work := f"{home}/work")
    _ = documents | MakeExamples(work, toy_recipe) | PackRows(work, toy_recipe) | WriteRows(f"{home}/rows")
    # As in a worker, which has not built the pipeline.
    storage.configure({})
    pipeline.run().wait_until_finish()
    assert storage.children(f"{home}/rows") == ["part-00000.parquet"]
    storage.configure({})


def test_a_killed_run_keeps_others_out_only_for_a_while(s3, tmp_path):
    storage.configure(s3[1])
    (tree,) = write_tree(tmp_path, corpus(60, repos=1))
    for path in tree.rglob("*.py"):
        storage.write(f"{s3[0]}/killed/{path.relative_to(tmp_path)}", path.read_bytes())
    flags = ["--format=documents", "--set=read.batch_bytes=4096"]
    words = [
        f"{s3[0]}/killed/repo0",
        "-o",
        out := f"{s3[0]}/killed/out",
        f"--s3_endpoint_url={s3[1]['s3_endpoint_url']}",
    ]
    with subprocess.Popen(command(*words, *flags), stderr=subprocess.DEVNULL) as first:
        until(lambda: sum("/done/" in entry.path for entry in storage.walk(out)) > 3)
        first.send_signal(signal.SIGKILL)
    assert not storage.is_file(f"{out}/manifest.json") and storage.children(f"{out}/.fimbeam-lease")
    assert "resuming" in succeeded(fimbeam(*words, *flags))
    succeeded(fimbeam(tree, "-o", tmp_path / "out", *flags))
    assert data_set(out) == data_set(tmp_path / "out")


def test_a_missing_bucket_is_named(bucket, tmp_path):
    nowhere = bucket[0].replace("://bucket", "://nowhere")
    with pytest.raises(RequestError, match=f"The bucket of {nowhere}/ does not exist"):
        list(storage.walk(nowhere))
    assert "does not exist. Check its name" in refusal(fimbeam(nowhere, "-o", tmp_path, *bucket[1]), 2)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "There are no credentials for s3://bucket/"),
        ({"AWS_SECRET_ACCESS_KEY": "mistyped"}, "The store refused s3://bucket/"),
    ],
)
def test_s3_without_its_credentials(s3, source, changes, message):
    environment = os.environ | {"AWS_ENDPOINT_URL": s3[1]["s3_endpoint_url"]} | changes
    assert message in refusal(fimbeam(source, "-o", "s3://bucket/out", env=environment), 2)


def test_gcs_without_credentials(gcs, source):
    environment = {name: value for name, value in os.environ.items() if name != "STORAGE_EMULATOR_HOST"}
    assert "gcloud auth" in refusal(fimbeam(source, "-o", "gs://bucket/out", env=environment), 2)


def test_a_store_that_is_down(s3, source):
    environment = os.environ | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"}
    assert "Could not connect" in refusal(fimbeam(source, "-o", "s3://bucket/out", env=environment), 1)
