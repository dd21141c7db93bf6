"""These tests start real servers, so they run only where nothing but loopback exists: `make test-cluster`."""

import shutil
import sys

import pytest

from cluster.isolated import is_isolated
from cluster.standalone import FLINK, JOB_SERVER, TOOLS, Cluster
from fimbeam.transforms import storage
from tests import needs
from tests.cluster.servers import FLAGS, data_set, fimbeam, free_port, serving, succeeded, write_corpus


@pytest.fixture(scope="session", autouse=True)
def environment():
    if not is_isolated():
        needs.lacking("needs a network of its own: run `make test-cluster`")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG"):
            patch.setenv(name, "/nonexistent")
        for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "GOOGLE_APPLICATION_CREDENTIALS", "FIMBEAM_LOG"):
            patch.delenv(name, raising=False)
        # Java's optimising compiler would take more time than it saves in jobs this short.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        yield patch


@pytest.fixture(scope="session")
def tool():
    def found(path):
        return path if path.exists() else needs.lacking(f"needs {path}: run `make cluster-tools`")

    return found


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("source") / "rows.jsonl")


@pytest.fixture(scope="session")
def local(source, tmp_path_factory):
    """What a local run makes of the source."""
    succeeded(fimbeam(source, "-o", folder := tmp_path_factory.mktemp("local") / "out", *FLAGS))
    counts, files = built = data_set(folder)
    assert sum(name.endswith(".tfrecord") for name in files) > 2
    assert counts["rejected"]["near_duplicate"] and counts["rejected"]["low_score"] and counts["scrubbed"]
    return built


@pytest.fixture(scope="session")
def job_server_jar(tool):
    if not shutil.which("java"):
        needs.lacking("needs Java")
    return tool(JOB_SERVER)


@pytest.fixture(scope="module")
def flink(tool, job_server_jar, tmp_path_factory):
    tool(FLINK)
    with Cluster(tmp_path_factory.mktemp("flink")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def s3(tool, environment, tmp_path_factory):
    """An empty bucket. Nothing but the options names its server."""
    boto3 = needs.module("boto3")
    weed, folder = tool(TOOLS / "seaweedfs" / "bin" / "weed"), tmp_path_factory.mktemp("s3")
    environment.setenv("AWS_ACCESS_KEY_ID", "test-key")
    environment.setenv("AWS_SECRET_ACCESS_KEY", "test-secret")
    loopback = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    server = [weed, "server", *loopback, f"-dir={folder}", "-master.telemetry=false", "-master.volumeSizeLimitMB=256"]
    # Unless it is told the master's second port, SeaweedFS 4.18 reconnects, and then often spins on every core.
    filer = [weed, "filer", "-s3", *loopback, "-s3.ip.bind=127.0.0.1", "-master=127.0.0.1:9333.19333"]
    with (
        serving([*server, "-volume.max=32", "-volume.minFreeSpace=0"], 8080, folder),
        serving(filer, 8333, tmp_path_factory.mktemp("filer")),
    ):
        boto3.client("s3", endpoint_url=(url := "http://127.0.0.1:8333")).create_bucket(Bucket="bucket")
        yield "s3://bucket", {"s3_endpoint_url": url}


@pytest.fixture(scope="session")
def gcs(environment, tmp_path_factory):
    needs.module("gcp_storage_emulator")
    needs.module("google.cloud.storage")
    environment.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{(port := free_port())}")
    words = [sys.executable, "-m", "gcp_storage_emulator", "start", "--host=127.0.0.1", f"--port={port}", "--quiet"]
    with serving([*words, "--no-store-on-disk", "--default-bucket=bucket"], port, tmp_path_factory.mktemp("gcs")):
        yield "gs://bucket", {}


@pytest.fixture(params=["s3", "gcs"])
def bucket(request):
    """An empty folder in a store, and the flags that reach it."""
    root, options = request.getfixturevalue(request.param)
    storage.configure(options)
    yield f"{root}/{request.node.originalname}", [f"--{name}={value}" for name, value in options.items()]
    storage.configure({})
