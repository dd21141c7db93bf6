"""What a server tells of its model and its tokenizer."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from fimbeam.pipeline.evaluation.endpoint import Endpoint
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.base import Tokenizer

_PROBE = "def total(items):\n    return sum(item.price * 1024 for item in items)\n"
_MODELS_NAMED = 8


class Listed(Struct):
    """An entry of `/v1/models`, without the fields that change at each request."""

    id: str
    owned_by: Any = None
    root: Any = None
    """vLLM's path of the weights."""
    meta: Any = None
    """llama.cpp's sizes of the model."""


class _Listing(Struct):
    data: list[Listed]


class _Tokens(Struct):
    tokens: list[int]


def served_model(endpoint: Endpoint) -> Listed:
    """The only one, or the one that the URL names."""
    reply, listed = endpoint.ask("/v1/models"), []
    with suppress(msgspec.ValidationError):
        listed = msgspec.convert(reply.body, _Listing).data
    if not listed:
        if reply.status not in (200, 404, 405, 501):
            raise RequestError(f"{endpoint.root} refuses to list its models ({reply.message}).")
        return Listed(endpoint.model)
    fitting = [model for model in listed if endpoint.model in ("", model.id)]
    if len(fitting) != 1:
        names = ", ".join([model.id for model in listed[:_MODELS_NAMED]] + ["..."] * (len(listed) > _MODELS_NAMED))
        raise RequestError(
            f"{endpoint.root} serves {names}. Choose one, as in --server '{endpoint.root}#{listed[0].id}'."
        )
    return fitting[0]


class ServedTokenizer:
    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint = endpoint
        self._model = model

    def agrees_with(self, ours: Tokenizer) -> bool | None:
        """Whether plain code has the same ids. None if the server does not say."""
        ids = self._encode(_PROBE)
        return None if ids is None else ids == ours.encode(_PROBE).tolist()

    def id_of(self, spelling: str) -> int | None:
        # SentencePiece puts a space before the text, so Code Llama's sentinels are also tried without their own.
        for text in dict.fromkeys([spelling, spelling.removeprefix("▁")]):
            if len(ids := self._encode(text) or []) == 1:
                return ids[0]
        return None

    def _encode(self, text: str) -> list[int] | None:
        for_llama_cpp = {"content": text, "add_special": False, "parse_special": True}
        for_vllm_and_sglang = {"model": self._model, "prompt": text, "add_special_tokens": False}
        reply = self._endpoint.ask("/tokenize", for_llama_cpp | for_vllm_and_sglang)
        try:
            return msgspec.convert(reply.body, _Tokens).tokens
        except msgspec.ValidationError:
            return None
