"""The files of a saved tokenizer."""

import json
from pathlib import Path

import msgspec

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenize.bpe.controls import CONFIG_KEYS, Controls
from fimbeam.transforms.tokenize.bpe.definition import Definition

CONTROLS = "controls.json"


def write_folder(folder: Path, definition: Definition, controls: Controls) -> None:
    config = {
        # A model's own class would rebuild the pipeline in its own way. This one takes tokenizer.json as it is.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "clean_up_tokenization_spaces": False,
        **{key: controls.roles[role] for role, key in CONFIG_KEYS.items() if role in controls.roles},
        "added_tokens_decoder": {token.pop("id"): token for token in msgspec.to_builtins(definition.added_tokens)},
    }
    (folder / "tokenizer.json").write_bytes(definition.to_json())
    (folder / "tokenizer_config.json").write_text(json.dumps(config, indent=2) + "\n")
    (folder / CONTROLS).write_bytes(msgspec.json.format(msgspec.json.encode(controls, order="sorted")) + b"\n")
    if definition.is_byte_level:
        merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in definition.option("merges")]
        (folder / "vocab.json").write_bytes(definition.model["vocab"])
        (folder / "merges.txt").write_bytes("\n".join(["#version: 0.2", *merges, ""]).encode())


def read_folder(folder: Path) -> tuple[Definition, Controls]:
    try:
        definition = Definition.parse((folder / "tokenizer.json").read_bytes())
        return definition, msgspec.json.decode((folder / CONTROLS).read_bytes(), type=Controls)
    except (OSError, ValueError) as error:
        raise RequestError(f"The tokenizer in {folder} is damaged ({error}). Save it again.") from None
