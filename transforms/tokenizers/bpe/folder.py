"""The files of a saved tokenizer."""

import json
from pathlib import Path

import msgspec
from msgspec.structs import replace

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.bpe.controls import CONFIG_KEYS, Controls
from fimbeam.transforms.tokenizers.bpe.definition import Definition, steps

CONTROLS = "controls.json"


def write_folder(folder: Path, definition: Definition, controls: Controls) -> None:
    config = {
        # A model's own class would rebuild the pipeline in its own way. This one takes tokenizer.json as it is.
        "tokenizer_class": "PreTrainedTokenizerFast",
        "clean_up_tokenization_spaces": False,
        **{key: controls.roles[role] for role, key in CONFIG_KEYS.items() if role in controls.roles},
        "added_tokens_decoder": {token.pop("id"): token for token in msgspec.to_builtins(definition.added_tokens)},
    }
    (folder / "tokenizer.json").write_bytes(_starting(definition, controls).to_json())
    (folder / "tokenizer_config.json").write_text(json.dumps(config, indent=2) + "\n")
    (folder / CONTROLS).write_bytes(msgspec.json.format(msgspec.json.encode(controls, order="sorted")) + b"\n")
    if definition.is_byte_level:
        merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in definition.option("merges")]
        (folder / "vocab.json").write_bytes(definition.model["vocab"])
        (folder / "merges.txt").write_bytes("\n".join(["#version: 0.2", *merges, ""]).encode())


def _starting(definition: Definition, controls: Controls) -> Definition:
    """Examples begin with the start token, so a prompt that the user encodes later should too."""
    start = controls.roles.get("start")
    if not start or any(step["type"] != "ByteLevel" for step in steps(definition.post_processor)):
        return definition
    first, second = (
        [{"SpecialToken": {"id": start, "type_id": number}}, {"Sequence": {"id": name, "type_id": number}}]
        for number, name in enumerate("AB")
    )
    tokens = {start: {"id": start, "ids": [controls.ids[start]], "tokens": [start]}}
    template = {"type": "TemplateProcessing", "single": first, "pair": first + second, "special_tokens": tokens}
    return replace(definition, post_processor=template)


def read_folder(folder: Path) -> tuple[Definition, Controls]:
    try:
        definition = Definition.parse((folder / "tokenizer.json").read_bytes())
        controls = msgspec.json.decode((folder / CONTROLS).read_bytes(), type=Controls)
        # Another tool may have saved its own tokenizer.json over ours, with more tokens or with other ids.
        added = {token.content: token.id for token in definition.added_tokens}
        for token in (*controls.roles.values(), *controls.ids):
            if controls.ids[token] != added.get(token, definition.pieces.get(token)):
                raise ValueError(f"tokenizer.json and {CONTROLS} give {token} different ids")
    except (OSError, ValueError, KeyError) as error:
        raise RequestError(f"The tokenizer in {folder} is damaged ({error}). Save it again.") from None
    special = {token.content: token.id for token in definition.added_tokens if token.special}
    return definition, replace(controls, ids=controls.ids | special)
