"""From Beam's options to a runner."""

from collections.abc import Sequence

from fimbeam.pipeline.runners.base import Runner
from fimbeam.pipeline.runners.local import LocalRunner
from fimbeam.transforms.core import storage
from fimbeam.transforms.core.errors import RequestError


def choose_runner(beam_options: Sequence[str], workers: int, inputs: Sequence[str], output: str) -> Runner:
    """Checks the options, and gives this process's file systems theirs."""
    if not beam_options:
        return LocalRunner(workers, {})
    from apache_beam.options.pipeline_options import PipelineOptions

    options = PipelineOptions(list(beam_options))
    given = options.get_all_options(drop_default=True)
    known = options.get_all_options()
    for flag in beam_options:
        if flag.startswith("--") and flag[2:].partition("=")[0] not in known:
            raise RequestError(f"Neither fimbeam nor the runner knows {flag}. See `fimbeam build --help`.")
    if (name := given.pop("runner", "DirectRunner")) not in ("DirectRunner", "FnApiRunner"):
        raise RequestError(f"There is no runner {name}.")
    storage.configure(given)
    return LocalRunner(workers, given)
