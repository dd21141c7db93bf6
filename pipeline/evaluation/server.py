"""`--server`: a model behind an OpenAI-style completions endpoint."""

import re
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from fimbeam.pipeline.evaluation.answers import Answer, LeftOut, ended, left_out, stop_strings
from fimbeam.pipeline.evaluation.endpoint import NOT_TEXT, Endpoint
from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.pipeline.evaluation.holes import Hole
from fimbeam.pipeline.evaluation.prompting import choose_form, prompt_ids
from fimbeam.pipeline.evaluation.served import ServedTokenizer, served_model
from fimbeam.transforms.core.errors import JobError, RequestError

_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|large)|longer than|max_model_len", re.IGNORECASE)
_PROBES, _PROBE_TOKENS = 8, 24


class _Choice(Struct):
    text: str
    finish_reason: Literal["stop", "eos", "eos_token", "stop_sequence", "length"] | None = None


class _Usage(Struct):
    completion_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


class Server:
    def __init__(self, url: str, held_out: HeldOut, concurrency: int, timeout: float) -> None:
        self._endpoint = endpoint = Endpoint(url, concurrency, timeout)
        self._held_out = held_out
        self._concurrency = concurrency
        self._limit = held_out.token_limit
        self._model = served_model(endpoint)
        self.name = endpoint.root + f"#{endpoint.model}" * bool(endpoint.model)
        self.label = self._model.id.rpartition("/")[2]

        ours, theirs = held_out.tokenizer, ServedTokenizer(endpoint, self._model.id)
        agrees = theirs.agrees_with(ours)
        self._takes_ids = agrees is not False
        self.form = "ids" if agrees is None else choose_form(self.name, held_out, agrees, theirs.id_of)
        unchecked = f"{self.name} has no /tokenize, so nothing shows that its tokenizer is the data set's."
        self.notes = [unchecked] * (agrees is None)
        # It may never have heard of the data set's other control tokens.
        self._stop_ids = sorted(ours.controls.values()) if self.form == "ids" else []

    def identity(self) -> str:
        """Other weights can be served under the same name, so this also holds what the model writes.

        Models differ most where they must write on past the end. One request at a time is the most repeatable.
        """
        options = {"max_tokens": min(_PROBE_TOKENS, self._limit), "ignore_eos": True, "cache_prompt": False}
        completions = (self._complete(hole, options) for hole in self._held_out.holes[:_PROBES])
        texts = [it.choices[0].text if isinstance(it, _Completion) else it for it in completions]
        return repr([self._endpoint.root, self._model, texts])

    def answers(self, holes: Sequence[Hole]) -> Iterator[Answer]:
        asked = [hole for hole in holes if hole.has_text_form or self.form == "ids"]
        # Unlike an executor, it does not wait for the requests under way after a failure or an interruption.
        with ThreadPool(self._concurrency) as threads:
            yield from threads.imap_unordered(self._answer, asked)

    def _answer(self, hole: Hole) -> Answer:
        controls = self._held_out.tokenizer.controls
        options: dict[str, Any] = {"max_tokens": self._limit, "skip_special_tokens": False}
        if self._model.owned_by == "llamacpp":
            # It cannot stop at an id, and hides a control token unless told to preserve it.
            options |= {"preserved_tokens": list(controls), "stop": stop_strings(hole, controls)}
        else:
            options |= {"stop_token_ids": self._stop_ids}
        completion = self._complete(hole, options)
        if not isinstance(completion, _Completion):
            return left_out(hole, completion)
        choice, written = completion.choices[0], completion.usage and completion.usage.completion_tokens
        if choice.finish_reason == "length" and written and written <= hole.middle_tokens:
            # Its context was full before it could have written the middle.
            return left_out(hole, "too_long")
        stopped = None if choice.finish_reason is None else choice.finish_reason != "length"
        return ended(Answer(hole.id, choice.text, stopped), hole, controls)

    def _complete(self, hole: Hole, options: dict[str, Any]) -> _Completion | LeftOut:
        # A server may take penalties from the model's files, under either name.
        greedy = {"temperature": 0, "repetition_penalty": 1, "repeat_penalty": 1}
        request = {"model": self._model.id, "prompt": self._prompt(hole), **greedy, **options}
        reply = self._endpoint.ask("/v1/completions", request)
        if reply.status == 413 or (reply.status in (400, 422) and _TOO_LONG.search(reply.message)):
            return "too_long"
        if reply.status == 500 and NOT_TEXT.search(reply.message):
            return "not_text"
        if reply.status != 200:
            raise RequestError(f"{self.name} refuses to complete a prompt ({reply.message}).")
        try:
            return msgspec.convert(reply.body, _Completion)
        except msgspec.ValidationError:
            raise JobError(f"{self.name} gave no finished completion ({reply.message}).") from None

    def _prompt(self, hole: Hole) -> list[int] | str:
        ours = self._held_out.tokenizer
        if self.form == "text":
            return self._held_out.prompt_text(hole)
        return prompt_ids(hole, self.form, ours, ours) if self._takes_ids else hole.prefix or "\n"
