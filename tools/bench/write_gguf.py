"""Converts a model to GGUF without a tokenizer: write_gguf.py FOLDER FILE f16|bf16.

It takes a tied Llama or GraniteMoE, or a Qwen3-MoE whose experts are packed in MXFP4, and keeps their bits.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from safetensors.torch import load_file

folder, file, dtype = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
config = json.loads((folder / "config.json").read_text())
tensors = load_file(folder / "model.safetensors")
head_width = config.get("head_dim", config["hidden_size"] // config["num_attention_heads"])
experts = config.get("num_experts", 0)
architecture = {
    "llama": gguf.MODEL_ARCH.LLAMA,
    "granitemoe": gguf.MODEL_ARCH.GRANITE_MOE,
    "qwen3_moe": gguf.MODEL_ARCH.QWEN3MOE,
}[config["model_type"]]


def ggml_blocks(module):
    """17 bytes a block: the scale, then value j beside value j + 16."""
    scales = tensors.pop(f"{module}.weight_scale").numpy()
    packed = tensors.pop(f"{module}.weight_packed").numpy()
    codes = np.stack([packed & 15, packed >> 4], axis=-1).reshape(*scales.shape, 32)
    blocks = np.concatenate([scales[..., None], codes[..., :16] | codes[..., 16:] << 4], axis=-1)
    return blocks.reshape(len(scales), -1)


writer = gguf.GGUFWriter(file, gguf.MODEL_ARCH_NAMES[architecture])
writer.add_tokenizer_model("none")
writer.add_vocab_size(config["vocab_size"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_key_length(head_width)
writer.add_value_length(head_width)
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_rope_dimension_count(head_width)

names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
if experts:
    writer.add_expert_count(experts)
    writer.add_expert_used_count(config["num_experts_per_tok"])
    writer.add_expert_feed_forward_length(config["moe_intermediate_size"])
    for layer in range(config["num_hidden_layers"]):
        for part in ["gate", "up", "down"]:
            stack = [ggml_blocks(f"model.layers.{layer}.mlp.experts.{i}.{part}_proj") for i in range(experts)]
            name = f"blk.{layer}.ffn_{part}_exps.weight"
            writer.add_tensor(name, np.stack(stack), raw_dtype=gguf.GGMLQuantizationType.MXFP4)

if architecture == gguf.MODEL_ARCH.GRANITE_MOE:
    writer.add_expert_count(config["num_local_experts"])
    writer.add_expert_used_count(config["num_experts_per_tok"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])
    for layer in range(config["num_hidden_layers"]):
        halves = tensors.pop(f"model.layers.{layer}.block_sparse_moe.input_linear.weight").chunk(2, dim=1)
        tensors |= {
            f"blk.{layer}.ffn_{part}_exps.weight": half for part, half in zip(["gate", "up"], halves, strict=True)
        }

for name, tensor in tensors.items():
    values = tensor.float().numpy()
    if not experts and name.endswith(("q_proj.weight", "k_proj.weight")):
        # llama.cpp's Llama rotates neighbouring pairs; transformers pairs the two halves of a head.
        values = values.reshape(-1, 2, head_width // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    kind = gguf.GGMLQuantizationType[dtype.upper() if values.ndim > 1 and "router" not in name else "F32"]
    writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(values, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
