"""Each of these is settled before any server or service is asked."""

import pytest

from fimbeam.pipeline.runners import dataflow
from fimbeam.pipeline.runners.choose import choose_runner
from fimbeam.pipeline.runners.flink import FlinkRunner
from fimbeam.pipeline.runners.local import LocalRunner
from fimbeam.pipeline.runners.options import parse_options
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import JobError, RequestError

FLINK = "--runner=FlinkRunner --job_server_java_launcher=/bin/sh"
DATAFLOW = "--runner=DataflowRunner --project=my-project --region=europe-west4"


@pytest.fixture(autouse=True)
def clean(monkeypatch):
    for name in ("GOOGLE_CLOUD_PROJECT", "CLOUDSDK_COMPUTE_REGION", "JAVA_HOME"):
        monkeypatch.delenv(name, raising=False)
    yield
    storage.configure({})


def choose(options, workers=0, source="gs://bucket/in", output="gs://bucket/out"):
    return choose_runner(options.split(), workers, [source], output)


@pytest.mark.parametrize("name", ["DirectRunner", "FnApiRunner", "direct", "directrunner"])
def test_direct_runner_means_the_local_one(name):
    runner = choose(f"--runner {name} --project=my-project --s3_endpoint_url=http://127.0.0.1:1", workers=3)
    assert type(runner) is LocalRunner
    assert (runner.workers, runner.options["s3_endpoint_url"]) == (3, "http://127.0.0.1:1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--machine_typ=x", "Did you mean --machine_type?"),
        ("--flink_mast=x", "knows --flink_mast. Did you mean --flink_master?"),
        ("--runn FlinkRunner", "knows --runn. Did you mean --runner?"),
        ("--zzz", "knows --zzz. See `fimbeam build --help`."),
        ("stray", "stray is not an option"),
        ("--runner=Flnk", "not on 'Flnk'. Did you mean FlinkRunner?"),
        ("--runner=SparkRunner", "fimbeam runs on DirectRunner, FnApiRunner, FlinkRunner, DataflowRunner"),
        ("--runner", "--runner: expected one argument"),
        ("--parallelism=many", "--parallelism: invalid int value: 'many'"),
        ("--direct_num_workers=1", "--workers sets"),
        ("--streaming", "Leave out --streaming: a build is several batch jobs"),
        ("--direct_num_workers=4", "--workers sets"),
        ("--flink_master=host:8081", "Add --runner FlinkRunner"),
        ("--project=my-project", "Add --runner DataflowRunner"),
        (f"{FLINK} --flink_master=host:8081", "with --environment_type"),
        (f"{FLINK} --environment_type=external", "EXTERNAL needs --environment_config"),
        (f"{FLINK} --environment_type=DOCKER", "The task managers need fimbeam's code"),
        (f"{FLINK} --flink_job_server_jar=none.jar", "none.jar, which is not a file"),
        (f"{DATAFLOW} --max_workers=3", "Did you mean --max_num_workers?"),
        ("--runner=Dataflow --region=europe-west4", "Dataflow needs --project"),
        ("--runner=Dataflow --project=my-project", "Dataflow needs --region"),
        (f"{DATAFLOW} --project=123456789012", "not its name or number"),
        (f"{DATAFLOW} --region=europe-west4-a", "not a zone"),
        (f"{DATAFLOW} --temp_location=/tmp", "--temp_location takes a gs:// folder"),
        (f"{DATAFLOW} --staging_location=gs://bucket/out/staging", "outside the output"),
        (f"{DATAFLOW} --job_name=My_Job", "lower-case letters"),
    ],
)
def test_a_wrong_option_is_explained(options, message, capsys):
    with pytest.raises(RequestError) as caught:
        choose(options)
    assert message in str(caught.value)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("options", "instead"), [(FLINK, "--parallelism"), (DATAFLOW, "--max_num_workers")])
def test_workers_are_for_a_local_run(options, instead):
    with pytest.raises(RequestError, match=f"use {instead}"):
        choose(options, workers=2)


def test_flink_needs_java(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RequestError, match="Flink needs Java"):
        choose("--runner=FlinkRunner")


@pytest.mark.parametrize("place", [{"source": "src"}, {"output": "/data/out"}])
def test_dataflow_cannot_see_this_machine(place):
    with pytest.raises(RequestError, match=r"cannot see (src|/data/out), which is on this machine"):
        choose(DATAFLOW, **place)


def test_dataflow_keeps_its_files_among_the_work_files(monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "my-project")
    folder = "gs://bucket/out/.fimbeam-work/dataflow/"
    expected = {"project": "my-project", "region": "us-east1", "temp_location": folder, "staging_location": folder}
    assert dataflow._places({"region": "us-east1"}, "gs://bucket/out") == expected
    with pytest.raises(RequestError, match="needs --temp_location"):
        dataflow._places({"region": "us-east1"}, "s3://bucket/out")


@pytest.mark.parametrize(
    ("options", "output", "staged"),
    [
        ("", "/shared/out", None),
        ("--environment_type=PROCESS --environment_config={}", "/shared/out", "/shared/out/.fimbeam-work/artifacts"),
        ("--environment_type=DOCKER --sdk_container_image=mine", "s3://bucket/out", None),
        ("--environment_type=DOCKER --artifacts_dir=/shared/jobs", "s3://bucket/out", "/shared/jobs"),
        ("--environment_type=EXTERNAL --environment_config=localhost:50000", "s3://bucket/out", None),
    ],
)
def test_flink_stages_only_where_its_task_managers_can_look(options, output, staged):
    runner = choose(f"{FLINK} {options}", output=output)
    assert (runner.needs_wheel(), runner._settings.get("artifacts_dir")) == (bool(staged), staged)


@pytest.mark.parametrize(("managers", "free", "parallelism"), [(1, 4, 4), (2, 8, 4), (10, 40, 36), (10, 5, 1)])
def test_flink_leaves_a_task_manager_spare_and_retries(monkeypatch, managers, free, parallelism):
    overview = {
        "flink-version": "1.20.3",
        "taskmanagers": managers,
        "slots-total": 4 * managers,
        "slots-available": free,
    }
    monkeypatch.setattr(FlinkRunner, "_ask", lambda *_: overview)
    runner = choose(f"{FLINK} --flink_master=host:8081 --environment_type=LOOPBACK --execution_retry_delay=9")
    options = runner.pipeline("job", {}).options.get_all_options(retain_unknown_options=True)
    names = ("parallelism", "flink_version", "number_of_execution_retries", "execution_retry_delay")
    assert [options[name] for name in names] == [parallelism, "1.20", "5", "9"]
    assert options["environment_cache_millis"] == 60_000


@pytest.mark.parametrize("local", ["source", "output"])
def test_flink_s_containers_cannot_see_this_machine_s_folders(local):
    with pytest.raises(RequestError, match="DOCKER workers mount no folder, and so cannot see /shared/a"):
        choose(f"{FLINK} --environment_type=DOCKER --sdk_container_image=mine", **{local: "/shared/a"})


@pytest.mark.parametrize("flag", ["--dataflow_service_options=enable_prime", "--experiments=a,enable_prime"])
def test_dataflow_prime_gets_hints_and_no_machine_type(flag):
    assert dataflow._machines(parse_options([flag]).given) == {"resource_hints": ["cpu_count=8", "min_ram=32GB"]}
    with pytest.raises(RequestError, match="Prime takes no --machine_type"):
        choose(f"{DATAFLOW} {flag} --machine_type=n2-standard-4")


def test_a_busy_flink_is_not_given_a_job_that_would_crawl(monkeypatch):
    overview = {"flink-version": "2.0.2", "taskmanagers": 10, "slots-total": 40, "slots-available": 4}
    monkeypatch.setattr(FlinkRunner, "_ask", lambda *_: overview)
    with pytest.raises(JobError, match="4 free slots, and none to spare"):
        choose(options := f"{FLINK} --flink_master=host:8081 --environment_type=LOOPBACK")
    assert type(choose(f"{options} --parallelism=8")) is FlinkRunner


def test_options_for_the_job_server_keep_their_values():
    options = parse_options(["--faster_copy", "--max_bundle_size", "5", "--a=b=c", "--no_use_public_ips"])
    assert options.unknown == {"faster_copy": True, "max_bundle_size": "5", "a": "b=c"}
    assert options.given == {"use_public_ips": False}


def test_a_default_that_is_spelt_out_counts_as_given_and_a_list_keeps_its_defaults():
    given = parse_options(["--job-server-timeout=300", "--gcp_oauth_scope=mine"]).given
    assert given.keys() == {"job_server_timeout", "gcp_oauth_scopes"}
    assert given["gcp_oauth_scopes"].index("mine") > 0
