"""Turns a SentencePiece model into a definition that gives the same ids."""

import base64
from typing import Any

from google.protobuf import descriptor_pb2, message, message_factory, text_format  # type: ignore[import-untyped]

from fimbeam.transforms.tokenizers.bpe.definition import SPACE_MARK, Added, Definition, Step
from fimbeam.transforms.tokenizers.bpe.surface import MARK_SPACES, PREPEND

_UNIGRAM, _BPE = 1, 2
_NORMAL, _UNKNOWN, _CONTROL, _USER_DEFINED = 1, 2, 3, 4
# What is read of sentencepiece_model.proto. Its generated module needs a newer protobuf than Beam allows.
_SCHEMA = """name: "pieces.proto"
message_type {name: "Model"
    field {number: 1 name: "pieces" type_name: "Piece" label: LABEL_REPEATED}
    field {number: 2 name: "trainer_spec" type_name: "Trainer"}
    field {number: 3 name: "normalizer_spec" type_name: "Normalizer"}}
message_type {name: "Piece"
    field {number: 1 name: "piece" type: TYPE_STRING}
    field {number: 2 name: "score" type: TYPE_FLOAT}
    field {number: 3 name: "type" type: TYPE_INT32 default_value: "1"}}
message_type {name: "Trainer"
    field {number: 3 name: "model_type" type: TYPE_INT32 default_value: "1"}
    field {number: 24 name: "treat_whitespace_as_suffix" type: TYPE_BOOL}
    field {number: 35 name: "byte_fallback" type: TYPE_BOOL}
    field {number: 45 name: "unk_piece" type: TYPE_STRING default_value: "<unk>"}
    field {number: 46 name: "bos_piece" type: TYPE_STRING default_value: "<s>"}
    field {number: 47 name: "eos_piece" type: TYPE_STRING default_value: "</s>"}
    field {number: 48 name: "pad_piece" type: TYPE_STRING default_value: "<pad>"}}
message_type {name: "Normalizer"
    field {number: 2 name: "precompiled_charsmap" type: TYPE_BYTES}
    field {number: 3 name: "add_dummy_prefix" type: TYPE_BOOL default_value: "true"}
    field {number: 4 name: "remove_extra_whitespaces" type: TYPE_BOOL default_value: "true"}}
"""
_Model = message_factory.GetMessages([text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto())])["Model"]


def from_sentencepiece(data: bytes) -> tuple[Definition, dict[str, Any]]:
    """The definition, and the control tokens that the model names, as a config would."""
    try:
        model = _Model.FromString(data)
    except message.DecodeError:
        raise ValueError("it is not a SentencePiece model") from None
    trainer = model.trainer_spec
    if not model.pieces or trainer.model_type not in (_BPE, _UNIGRAM) or trainer.treat_whitespace_as_suffix:
        raise ValueError("it is not a BPE or unigram SentencePiece model that puts spaces before words")
    added = tuple(
        Added(index, piece.piece, special=piece.type != _USER_DEFINED, normalized=piece.type == _USER_DEFINED)
        for index, piece in enumerate(model.pieces)
        if piece.type in (_UNKNOWN, _CONTROL, _USER_DEFINED)
    )
    unknown = next(index for index, piece in enumerate(model.pieces) if piece.type == _UNKNOWN)
    decoders: list[Step] = [
        {"type": "Replace", "pattern": {"String": SPACE_MARK}, "content": " "},
        {"type": "ByteFallback"},
        {"type": "Fuse"},
    ]
    if model.normalizer_spec.add_dummy_prefix:
        decoders.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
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
    ).with_options(byte_fallback=trainer.byte_fallback)
    config = {f"{name}_token": getattr(trainer, f"{name}_piece") for name in ("bos", "eos", "pad", "unk")}
    if trainer.model_type == _UNIGRAM:
        scored = [(piece.piece, piece.score) for piece in model.pieces]
        return definition.with_options(type="Unigram", unk_id=unknown, vocab=scored), config
    vocab = {piece.piece: index for index, piece in enumerate(model.pieces)}
    merges = _merges({piece.piece: piece.score for piece in model.pieces if piece.type == _NORMAL})
    unk_token = model.pieces[unknown].piece
    return definition.with_options(type="BPE", unk_token=unk_token, fuse_unk=True, vocab=vocab, merges=merges), config


def _normalizers(spec: Any) -> list[Step]:
    normalizers: list[Step] = []
    if spec.precompiled_charsmap:
        table = base64.b64encode(spec.precompiled_charsmap).decode()
        normalizers.append({"type": "Precompiled", "precompiled_charsmap": table})
    if spec.remove_extra_whitespaces:
        normalizers.append({"type": "Replace", "pattern": {"Regex": r"\A +| +\z|(?<= ) +"}, "content": ""})
    if spec.add_dummy_prefix:
        normalizers.append(PREPEND)
    return [*normalizers, MARK_SPACES]


def _merges(scores: dict[str, float]) -> list[tuple[str, str]]:
    """SentencePiece merges whichever neighbours make the piece with the best score."""
    splits = ((piece[:cut], piece[cut:]) for piece in scores for cut in range(1, len(piece)))
    pairs = [(left, right) for left, right in splits if left in scores and right in scores]
    return sorted(pairs, key=lambda pair: (-scores[pair[0] + pair[1]], -len(pair[0]), -len(pair[1])))
