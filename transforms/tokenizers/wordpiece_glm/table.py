"""GLM's command tokens, in the order in which each kind of vocabulary numbers them."""

from typing import Literal

from fimbeam.transforms.core.errors import RequestError
from fimbeam.transforms.tokenizers.settings import TokenizerSettings

Kind = Literal["gpt2", "roberta", "wordpiece", "sentencepiece"]

STRINGS = {
    "pad": "<|endoftext|>",
    "end": "<|endoftext|>",
    "sep": "[SEP]",
    "cls": "[CLS]",
    "mask": "[MASK]",
    "unknown": "[UNK]",
    "sop": "<|startofpiece|>",
    "eop": "<|endofpiece|>",
    "gmask": "[gMASK]",
    "smask": "[sMASK]",
    "dblock": "[dBLOCK]",
}
# SwissArmyTransformer's choice, down to a separator that is RoBERTa's padding.
ROBERTA_TOKENS = {"pad": "</s>", "end": "</s>", "sep": "<pad>", "cls": "<s>", "mask": "<mask>", "unknown": "<unk>"}
SWITCHES = dict.fromkeys(("sop", "eop", "cls", "mask", "sep", "unknown"), "block_symbols") | {
    "gmask": "task_masks",
    "smask": "task_masks",
    "dblock": "decoder_mask",
}
"""The key that adds each role, where it is not there from the start."""


def commands(kind: Kind, settings: TokenizerSettings) -> dict[str, str]:
    """Each role's string. Those that the vocabulary lacks take the next free ids, in this order."""
    roles = ["pad", "end"] if kind == "gpt2" else ["pad", "end", "sep", "cls", "mask", "unknown"]
    if settings.block_symbols:
        roles += ["sop", "eop", "cls", "mask", "sep", "unknown"]
        if settings.task_masks:
            roles += ["smask", "gmask"] if kind == "sentencepiece" else ["gmask", "smask"]
        if settings.decoder_mask:
            roles.append("dblock")
    strings = {role: STRINGS[role] for role in roles}
    if kind == "wordpiece":
        strings |= {"pad": "[PAD]", "end": "[PAD]"}
    for number in range(1, settings.numbered_sentinels):
        strings |= {f"mask_{number}": f"[MASK{number}]", f"sop_{number}": f"<|startofpiece{number}|>"}
    for role, string in settings.commands.items():
        if role in strings or string in strings.values():
            raise RequestError(f"tokenizer.commands.{role} repeats another command's name or string. Choose another.")
        if not role or len(string) < 2:
            raise RequestError("Each of tokenizer.commands needs a name, and a string of two characters or more.")
        strings[role] = string
    return strings


def ids_after_pieces(strings: dict[str, str], pieces: int, glm_10b: bool) -> dict[str, int]:
    """Each string's id over a SentencePiece model, where no command reuses a piece."""
    ids: dict[str, int] = {}
    free = pieces
    for role, string in strings.items():
        if role == "sop":
            ids[f"[UNUSED{free}]"] = free
            free += 1
        if glm_10b and role == ("gmask" if "gmask" in strings else "dblock"):
            # A slip in the numbering, which that checkpoint was trained with.
            ids[string] = ids[strings["eop"]]
        elif string not in ids:
            ids[string] = free
            free += 1
    return ids
