"""The tokenizer keys of the bpe family."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from fimbeam.transforms.core.settings import MIB, Positive, Share, setting


@dataclass(frozen=True, kw_only=True)
class BpeSettings:
    """Engines and training."""

    engine: Literal["auto", "reference"] = setting(
        "auto", "auto takes the fastest engine that gives the ids of Hugging Face's tokenizers; reference forces that."
    )
    dropout: Share = setting(0.0, "BPE dropout: the chance that a merge is skipped. Encoding is far slower with it.")
    vocab_size: Annotated[int, Meta(ge=256, le=1 << 22)] = setting(
        32768, "Training: the most ids, counting control and added tokens."
    )
    min_frequency: Positive = setting(2, "Training: how often a pair must occur to be merged.")
    added_tokens: tuple[str, ...] = setting((), "Training: text that is always one token, such as an indent.")
    split_digits: bool = setting(True, "Training: each digit is a token of its own.")
    sample_bytes: Positive = setting(16 * MIB, "Training: how much of the input is sampled.")
