"""From Beam's options to a runner."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fimbeam.pipeline.runners.base import Runner
from fimbeam.pipeline.runners.local import LocalRunner
from fimbeam.pipeline.runners.options import Options, did_you_mean, parse_options
from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.storage.base import Access

_LOCAL = ("DirectRunner", "FnApiRunner")
_RUNNERS = (*_LOCAL, "FlinkRunner", "DataflowRunner")
# Without its runner, such an option would leave a job that was meant for a cluster to run here.
_TELLTALES = {
    **dict.fromkeys(("flink_master", "flink_job_server_jar", "parallelism", "environment_type"), "FlinkRunner"),
    **dict.fromkeys(("project", "region", "temp_location", "num_workers", "max_num_workers"), "DataflowRunner"),
}


def choose_runner(
    beam_options: Sequence[str],
    workers: int,
    inputs: Sequence[str],
    output: str,
    access: Mapping[str, Access] | None = None,
) -> Runner:
    """Checks the options, and gives this process's file systems theirs."""
    options = replace(parse_options(beam_options) if beam_options else Options({}, {}, ()), access=dict(access or {}))
    storage.configure(options.for_storage)
    asked = options.given.get("runner", _LOCAL[0])
    # Beam takes any letter case, with or without the last word.
    name = next((name for name in _RUNNERS if name.lower() in (asked.lower(), f"{asked.lower()}runner")), None)
    if not name:
        advice = did_you_mean(asked.lower().removesuffix("runner") + "runner", _RUNNERS)
        raise RequestError(f"fimbeam runs on {', '.join(_RUNNERS)}, and not on {asked!r}. {advice}".strip())
    if name != "FlinkRunner":
        options.refuse_unknown()
    if name in _LOCAL:
        for option, runner in _TELLTALES.items():
            if option in options.given and "runner" not in options.given:
                raise RequestError(f"--{option} means nothing to a local run. Add --runner {runner}, or leave it out.")
        return LocalRunner(workers, options.for_storage)
    if workers:
        instead = "--parallelism" if name == "FlinkRunner" else "--max_num_workers"
        raise RequestError(f"--workers counts local processes. With {name}, use {instead}.")
    if name == "FlinkRunner":
        from fimbeam.pipeline.runners.flink import FlinkRunner

        return FlinkRunner(options, inputs, output)
    from fimbeam.pipeline.runners.dataflow import DataflowRunner

    return DataflowRunner(options, inputs, output)
