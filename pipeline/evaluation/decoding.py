"""Loads a model and decodes greedily, in batches. Only this module imports PyTorch."""

import inspect
import sys
import warnings
from collections.abc import Container, Iterator, Sequence
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForCausalLM
from transformers.utils import logging

from fimbeam.pipeline.evaluation.checkpoints import Checkpoint
from fimbeam.transforms.core.errors import RequestError

_BATCH_TOKENS = {"cpu": 8_192, "mps": 16_384, "cuda": 65_536}


def load(base: Checkpoint, adapter: Checkpoint | None, embedding_rows: int) -> Any:
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    # Most processors have no instructions for half precision, and are many times slower in it.
    options = {"dtype": torch.float32 if device == "cpu" else "auto", "trust_remote_code": False}
    read = partial(AutoModelForCausalLM.from_pretrained, **options, output_loading_info=True)
    try:
        network, loaded = read(base.folder)
    except OSError:
        # The cache comes first, since transformers would try an unreachable hub for a minute.
        if not base.hub:
            raise
        network, loaded = read(base.hub.repo, revision=base.hub.revision)
    if missing := loaded["missing_keys"]:
        raise RequestError(f"{base.folder} has no weights for {min(missing)}, which would be random. Save it again.")
    if adapter:
        network = _adapted(network, adapter, embedding_rows)
    return network.to(device).eval()


def _adapted(network: Any, adapter: Checkpoint, embedding_rows: int) -> Any:
    """It is not merged, since merging rounds, and would change both of two tied embeddings."""
    from peft import PeftModel

    network.resize_token_embeddings(embedding_rows, mean_resizing=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # peft only warns of an adapter that does not fit its base, and goes on without it.
        warnings.filterwarnings("error", ".*missing adapter keys")
        try:
            return PeftModel.from_pretrained(network, str(adapter.folder)).get_base_model()
        except UserWarning:
            raise RequestError(f"The adapter in {adapter.folder} does not fit its base. Save it again.") from None


def generate(
    network: Any, prompts: Sequence[list[int]], limit: int, text_ids: Container[int]
) -> Iterator[tuple[int, list[int]]]:
    """Each prompt's number and new ids, as it finishes: at the limit, or with an id that is not text."""
    # Prompts of like length need little padding.
    waiting = {number: prompts[number] for number in sorted(range(len(prompts)), key=lambda it: -len(prompts[it]))}
    budget = _BATCH_TOKENS[network.device.type]
    while waiting:
        width = len(next(iter(waiting.values()))) + limit
        batch = list(waiting)[: max(budget // width, 1)]
        try:
            for row, ids in _decode(network, [waiting[number] for number in batch], limit, text_ids):
                del waiting[batch[row]]
                yield batch[row], ids
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
            budget = len(batch) // 2 * width


def _decode(
    network: Any, prompts: list[list[int]], limit: int, text_ids: Container[int]
) -> Iterator[tuple[int, list[int]]]:
    """transformers' own loop would go on computing finished rows, and apply the model's saved penalties."""
    width, device = max(map(len, prompts)), network.device
    ids = torch.tensor([[0] * (width - len(prompt)) + prompt for prompt in prompts], device=device)
    mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts], device=device)
    accepted = inspect.signature(network.forward).parameters
    # Later versions of transformers rename it.
    cache_name = "cache" if "cache" in accepted else "past_key_values"
    written: dict[int, list[int]] = {row: [] for row in range(len(prompts))}
    cache = None
    while True:
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        optional = {cache_name: cache, "position_ids": positions, "logits_to_keep": 1}
        options = {name: value for name, value in optional.items() if name in accepted}
        with torch.no_grad():
            output = network(input_ids=ids, attention_mask=mask, use_cache=True, **options)
        cache, chosen = output[cache_name], output.logits[:, -1].argmax(-1)

        going = []
        for place, (row, token) in enumerate(zip(list(written), chosen.tolist(), strict=True)):
            written[row].append(token)
            if token in text_ids and len(written[row]) < limit:
                going.append(place)
            else:
                yield row, written.pop(row)
        if not going:
            return
        if len(going) < len(chosen):
            cache.reorder_cache(torch.tensor(going, device=device))
        ids = chosen[going].unsqueeze(1)
        mask = torch.cat([mask[going], torch.ones_like(ids)], 1)
