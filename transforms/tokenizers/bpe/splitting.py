"""The steps that split text into words for a byte-level BPE."""

from fimbeam.transforms.tokenizers.bpe.definition import Definition, Step

DIGITS: Step = {"type": "Digits", "individual_digits": True}


def byte_level(use_regex: bool = True, add_prefix_space: bool = False) -> Step:
    """Spells text as bytes, after splitting it with GPT-2's pattern if `use_regex`."""
    return {"type": "ByteLevel", "add_prefix_space": add_prefix_space, "trim_offsets": True, "use_regex": use_regex}


def isolating(pattern: str) -> Step:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def byte_level_bpe(splitters: list[Step], normalizer: Step | None = None) -> Definition:
    """With no vocabulary yet."""
    pre_tokenizer = {"type": "Sequence", "pretokenizers": splitters}
    empty = Definition(normalizer=normalizer, pre_tokenizer=pre_tokenizer, decoder=byte_level(), model={})
    return empty.with_options(type="BPE", vocab={}, merges=[])
