"""`--model`: a model that transformers runs in this process."""

import atexit
import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import takewhile
from typing import Any

from fimbeam.pipeline.evaluation.answers import Answer, ended, left_out
from fimbeam.pipeline.evaluation.checkpoints import Checkpoint, base_name, embedding_rows, find_checkpoint
from fimbeam.pipeline.evaluation.held_out import HeldOut
from fimbeam.pipeline.evaluation.holes import Hole
from fimbeam.pipeline.evaluation.prompting import choose_form, prompt_ids
from fimbeam.transforms.core.errors import JobError, RequestError
from fimbeam.transforms.tokenizers.base import Tokenizer


class LocalModel:
    def __init__(self, name: str, held_out: HeldOut) -> None:
        _require("torch")
        # The command freezes its objects before it exits. Triton, which PyTorch loads, would list its own as leaks.
        atexit.register(gc.unfreeze)
        self.name = name
        self.notes: list[str] = []
        self._held_out = held_out
        with _blaming(name, RequestError):
            found = find_checkpoint(name)
            self._adapter = found if found.is_adapter else None
            self._base = find_checkpoint(base_name(found)) if found.is_adapter else found
            config = _text_config(self._base)
            self._rows: int = (self._adapter and embedding_rows(self._adapter)) or config.vocab_size
            self._tokenizer = found.tokenizer() or self._inherited_tokenizer()
        if self._adapter:
            _require("peft")
        self.label = found.hub.repo if found.hub else found.folder.name
        self._context: int | None = getattr(config, "max_position_embeddings", None)
        self._checked = self._files()

        ours, theirs = held_out.tokenizer, self._tokenizer
        self.form = choose_form(name, held_out, _has_same_text_ids(ours, theirs), theirs.vocabulary.get)
        self._prompts = {hole.id: prompt_ids(hole, self.form, ours, theirs) for hole in held_out.holes}
        if (highest := max(map(max, self._prompts.values()))) >= self._rows:
            raise RequestError(
                f"{name} has embeddings for {self._rows:,} tokens, and the prompts hold the id {highest:,}. "
                "Resize the embeddings before training, and save them with the model."
            )
        # Another tokenizer may need more tokens for the same middle.
        longest = max(len(theirs.encode(hole.middle, continuation=True)) for hole in held_out.holes)
        self._limit = max(held_out.token_limit, longest + 1)

    def identity(self) -> str:
        return f"{self._checked} {self._limit}"

    def answers(self, holes: Sequence[Hole]) -> Iterator[Answer]:
        yield from (left_out(hole, "too_long") for hole in holes if not self._fits(hole))
        if not (asked := list(filter(self._fits, holes))):
            return
        from fimbeam.pipeline.evaluation.decoding import generate, load

        with _blaming(self.name, JobError):
            network = load(self._base, self._adapter, self._rows)
            if self._files() != self._checked:
                raise JobError(f"{self.name} changed while it was being scored.")
            theirs = self._tokenizer
            controls = {*theirs.controls, *self._held_out.tokenizer.controls}
            text_ids = {index for token, index in theirs.vocabulary.items() if token not in controls}
            for number, ids in generate(network, [self._prompts[hole.id] for hole in asked], self._limit, text_ids):
                text = theirs.decode(takewhile(text_ids.__contains__, ids), continuation=True)
                yield ended(Answer(asked[number].id, text, ids[-1] not in text_ids), asked[number], controls)

    def _fits(self, hole: Hole) -> bool:
        return not self._context or len(self._prompts[hole.id]) + self._limit <= self._context

    def _files(self) -> list[str]:
        return [checkpoint.identity() for checkpoint in (self._base, self._adapter) if checkpoint]

    def _inherited_tokenizer(self) -> Tokenizer:
        """An adapter's: the data set's, if that only adds tokens to its base's and the embeddings have their rows."""
        ours = self._held_out.tokenizer
        if not self._adapter or not (base := self._base.tokenizer()):
            raise RequestError(f"{self.name} has no tokenizer. Save the one that it was trained with in its folder.")
        return ours if base.vocabulary.items() <= ours.vocabulary.items() and ours.size <= self._rows else base


def _has_same_text_ids(ours: Tokenizer, theirs: Tokenizer) -> bool:
    vocabulary, controls = theirs.vocabulary, ours.controls
    return all(vocabulary.get(token) == index for token, index in ours.vocabulary.items() if token not in controls)


def _text_config(checkpoint: Checkpoint) -> Any:
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, AutoConfig, PretrainedConfig

    stated, _ = PretrainedConfig.get_config_dict(checkpoint.folder)
    try:
        config = AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)
    except ValueError:
        if "auto_map" in stated:
            raise ValueError("it needs code of its own, which fimbeam never runs. Serve it, and use --server") from None
        raise
    if type(config) not in MODEL_FOR_CAUSAL_LM_MAPPING:
        raise ValueError(f"{config.model_type} is not a causal language model")
    return config.get_text_config()


def _require(package: str) -> None:
    if not find_spec(package):
        raise RequestError(f'--model needs {package}. In fimbeam\'s folder, run: pip install ".[eval]"')


@contextmanager
def _blaming(name: str, kind: type[Exception]) -> Iterator[None]:
    """A damaged model may raise any error of any library."""
    try:
        yield
    except (RequestError, JobError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise kind(f"Cannot run {name}: {cause.rstrip('.')}.") from error
