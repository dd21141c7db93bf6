"""Brings a pipeline's options for stores, such as `--s3_endpoint_url`, to the functions that its workers run."""

from collections.abc import Callable, Mapping
from typing import Any

from fimbeam.transforms import storage
from fimbeam.transforms.engine.task import call_configured


def stores_of(collection: Any) -> dict[str, Any]:
    return storage.beam_options(collection.pipeline.options.get_all_options(drop_default=True))


def using(stores: Mapping[str, Any], function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: call_configured(stores, function, *arguments)
