"""Turns a SentencePiece model into a definition that gives the same ids."""

import base64
from typing import Any

from fimbeam.transforms.tokenizers.bpe.definition import SPACE_MARK, Added, Definition, Step
from fimbeam.transforms.tokenizers.bpe.surface import MARK_SPACES, PREPEND


def from_sentencepiece(data: bytes) -> tuple[Definition, dict[str, Any]]:
    """The definition, and the control tokens that the model names, as a config would."""
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

    # The copy in sentencepiece itself needs a newer protobuf than Beam allows.
    from transformers.utils.sentencepiece_model_pb2_new import ModelProto

    try:
        model = ModelProto.FromString(data)
    except DecodeError:
        raise ValueError("it is not a SentencePiece model") from None
    trainer, kind = model.trainer_spec, ModelProto.SentencePiece
    if (
        not model.pieces
        or trainer.model_type not in (trainer.BPE, trainer.UNIGRAM)
        or trainer.treat_whitespace_as_suffix
    ):
        raise ValueError("it is not a BPE or unigram SentencePiece model that puts spaces before words")
    added = tuple(
        Added(index, piece.piece, special=piece.type != kind.USER_DEFINED, normalized=piece.type == kind.USER_DEFINED)
        for index, piece in enumerate(model.pieces)
        if piece.type in (kind.UNKNOWN, kind.CONTROL, kind.USER_DEFINED)
    )
    unknown = next(index for index, piece in enumerate(model.pieces) if piece.type == kind.UNKNOWN)
    decoders: list[Step] = [
        {"type": "Replace", "pattern": {"String": SPACE_MARK}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
        *[{"type": "Strip", "content": " ", "start": 1, "stop": 0}] * model.normalizer_spec.add_dummy_prefix,
    ]
    normalizers, pre_tokenizer = _normalizers(model.normalizer_spec), None
    if PREPEND in normalizers and not all(token.special for token in added):
        # A normalizer would put a space after each of the user's own symbols too.
        normalizers.remove(PREPEND)
        pre_tokenizer = {"type": "Metaspace", "replacement": SPACE_MARK, "prepend_scheme": "first", "split": False}
    definition = Definition(
        pre_tokenizer=pre_tokenizer,
        added_tokens=added,
        normalizer={"type": "Sequence", "normalizers": normalizers},
        decoder={"type": "Sequence", "decoders": decoders},
        model={},
    )
    config = {f"{name}_token": getattr(trainer, f"{name}_piece") for name in ("bos", "eos", "pad", "unk")}
    if trainer.model_type == trainer.UNIGRAM:
        scored = [(piece.piece, piece.score) for piece in model.pieces]
        options = {"type": "Unigram", "unk_id": unknown, "vocab": scored}
    else:
        vocab = {piece.piece: index for index, piece in enumerate(model.pieces)}
        merges = _merges({piece.piece: piece.score for piece in model.pieces if piece.type == kind.NORMAL})
        options = {
            "type": "BPE",
            "unk_token": model.pieces[unknown].piece,
            "fuse_unk": True,
            "vocab": vocab,
            "merges": merges,
        }
    return definition.with_options(byte_fallback=trainer.byte_fallback, **options), config


def _normalizers(spec: Any) -> list[Step]:
    normalizers: list[Step] = []
    if spec.precompiled_charsmap:
        table = base64.b64encode(spec.precompiled_charsmap).decode()
        normalizers.append({"type": "Precompiled", "precompiled_charsmap": table})
    if spec.remove_extra_whitespaces:
        normalizers.append({"type": "Replace", "pattern": {"Regex": r"\A +| +\z|(?<= ) +"}, "content": ""})
    return [*normalizers, *[PREPEND] * spec.add_dummy_prefix, MARK_SPACES]


def _merges(scores: dict[str, float]) -> list[tuple[str, str]]:
    """SentencePiece merges whichever neighbours make the piece with the best score."""
    splits = ((piece[:cut], piece[cut:]) for piece in scores for cut in range(1, len(piece)))
    pairs = [(left, right) for left, right in splits if left in scores and right in scores]
    return sorted(pairs, key=lambda pair: (-scores[pair[0] + pair[1]], -len(pair[0]), -len(pair[1])))
