"""A model's or an adapter's files, in a folder or on the hub. Nothing here loads weights."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from fimbeam.transforms import storage
from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.base import Tokenizer
from fimbeam.transforms.tokenizers.families import load_tokenizer
from fimbeam.transforms.tokenizers.files import CONFIGS, VOCABULARIES
from fimbeam.transforms.tokenizers.hub import Model, download, hub_model

_CONFIG, _ADAPTER_CONFIG, _ADAPTER_WEIGHTS = "config.json", "adapter_config.json", "adapter_model.safetensors"
_WEIGHTS = ("*.safetensors", "pytorch_model*.bin")
_DECIDING = (*_WEIGHTS, "*.index.json", _CONFIG, _ADAPTER_CONFIG, *VOCABULARIES, *CONFIGS, "merges.txt")
_EMBEDDINGS = re.compile(r"\b(embed_tokens|embed_in|embed_out|word_embeddings|wte|lm_head)\b(?!.*trainable_tokens)")


class Checkpoint(NamedTuple):
    folder: Path
    hub: Model | None
    """At one commit. The folder is then in the hub's cache, and may lack the weights so far."""

    @property
    def is_adapter(self) -> bool:
        return (self.folder / _ADAPTER_CONFIG).is_file()

    def identity(self) -> str:
        if self.hub:
            return "@".join(self.hub)
        paths = sorted({path for pattern in _DECIDING for path in self.folder.glob(pattern)})
        return repr([storage.entry(str(path)) for path in paths])

    def tokenizer(self) -> Tokenizer | None:
        """None if it has no tokenizer of its own."""
        if self.hub:
            try:
                download(self.hub, VOCABULARIES)
            except RequestError:
                return None
        has_one = any((self.folder / name).is_file() for name in VOCABULARIES)
        return load_tokenizer(self.folder) if has_one else None


def find_checkpoint(name: str) -> Checkpoint:
    if model := hub_model(name):
        config, commit = download(model, [_CONFIG, _ADAPTER_CONFIG])
        found = Checkpoint(config.parent, Model(model.repo, commit))
        if found.is_adapter:
            download(Model(model.repo, commit), [_ADAPTER_WEIGHTS])
        return found
    found = Checkpoint(Path(name).expanduser().resolve(), None)
    if not found.folder.is_dir():
        raise RequestError(f"{name} is no folder and no hub name. Check the path. A GGUF file needs --server.")
    needed = [_ADAPTER_WEIGHTS] if found.is_adapter else _WEIGHTS
    if not any(any(found.folder.glob(pattern)) for pattern in needed):
        raise RequestError(f"{name} holds no {needed[0]}. Name the folder that `save_pretrained` wrote.")
    return found


def base_name(adapter: Checkpoint) -> str:
    config = json.loads((adapter.folder / _ADAPTER_CONFIG).read_bytes())
    base, revision = config.get("base_model_name_or_path"), config.get("revision")
    if config.get("peft_type") != "LORA" or not base:
        raise RequestError(f"{adapter.folder} is not a LoRA adapter that names its base. Merge it into its model.")
    if not hub_model(base) and not Path(base).is_dir():
        raise RequestError(f"There is no base model at {base}. Correct it in {adapter.folder / _ADAPTER_CONFIG}.")
    return f"{base}@{revision}" if revision and hub_model(base) else str(base)


def embedding_rows(adapter: Checkpoint) -> int | None:
    """How many tokens it was trained with, if it holds embeddings. Those that were resized are saved with it."""
    from safetensors import safe_open

    with safe_open(adapter.folder / _ADAPTER_WEIGHTS, "numpy") as weights:
        names = filter(_EMBEDDINGS.search, weights.keys())
        return max((max(weights.get_slice(name).get_shape()) for name in names), default=None)
