"""Models for llama.cpp's server."""

import json

import numpy as np
from sentencepiece import SentencePieceProcessor

from fimbeam.pipeline import load_tokenizer
from tests import needs

WIDTH = 32


def write_model(path, tokenizer, pre_tokenizer):
    """A model of zeros with a real vocabulary, which is all that the server needs to build a prompt.

    `tokenizer` is a folder. With no name for its pre-tokenizer, it is SentencePiece's.
    """
    gguf = needs.module("gguf")
    writer = gguf.GGUFWriter(path, "llama")
    size = _add_byte_level(writer, tokenizer, pre_tokenizer) if pre_tokenizer else _add_pieces(writer, tokenizer)
    writer.add_context_length(4096)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    shapes = {"token_embd": (size, WIDTH)} | dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), WIDTH)
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        shapes[f"blk.0.{name}"] = (WIDTH, WIDTH)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", np.zeros(shape, np.float32))
    _finish(writer)
    return path


def convert_llama(path, folder, pre_tokenizer):
    """A Hugging Face folder with a Llama model and a byte-level BPE, in full precision. This needs PyTorch."""
    gguf = needs.module("gguf")
    model = needs.module("transformers").AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    config, writer = model.config, gguf.GGUFWriter(path, "llama")
    size = _add_byte_level(writer, folder, pre_tokenizer)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for name, parameter in model.named_parameters():
        weights = parameter.detach().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = weights[_rotary_order(len(weights), config.head_dim)]
        elif name.endswith(("embed_tokens.weight", "lm_head.weight")):
            weights = weights[:size]
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights)
    _finish(writer)
    return path


def _rotary_order(rows, head_size):
    """transformers rotates each row of a head with the one half a head later, and llama.cpp with its neighbour."""
    starts = (head + row for head in range(0, rows, head_size) for row in range(head_size // 2))
    return [row for start in starts for row in (start, start + head_size // 2)]


def _finish(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_byte_level(writer, folder, pre_tokenizer):
    definition = json.loads((folder / "tokenizer.json").read_text())
    roles = load_tokenizer(folder).roles
    added = {token["content"]: token["id"] for token in definition["added_tokens"]}
    ids = definition["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    # As llama.cpp's converter does: 1 is ordinary, 3 a control token, and 4 an added one such as DeepSeek's ö.
    writer.add_token_types([1 if token not in added else 3 if len(token) > 1 else 4 for token in tokens])
    writer.add_token_merges([it if isinstance(it, str) else " ".join(it) for it in definition["model"]["merges"]])
    writer.add_bos_token_id(roles.get("start", roles["end"]))
    writer.add_eos_token_id(roles["end"])
    writer.add_add_bos_token("start" in roles)
    return len(tokens)


def _add_pieces(writer, folder):
    model = SentencePieceProcessor(str(folder / "tokenizer.model"))
    ids = range(len(model))
    kinds = {2: model.is_unknown, 3: model.is_control, 6: model.is_byte}
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(map(model.id_to_piece, ids)))
    writer.add_token_scores(list(map(model.get_score, ids)))
    writer.add_token_types([next((kind for kind, test in kinds.items() if test(index)), 1) for index in ids])
    return len(model)
