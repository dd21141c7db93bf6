"""A pipeline for Beam's batch engine in this process."""

from functools import lru_cache
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner


class _Options(PipelineOptions):
    # Beam asks for a view at every transform, and would build a parser of arguments for each.
    view_as = lru_cache(maxsize=32)(PipelineOptions.view_as)


def direct_pipeline() -> Any:
    # By name, since DirectRunner would try to download Prism and fall back without a word.
    return beam.Pipeline(FnApiRunner(), _Options([], pipeline_type_check=False))
