"""Writes the engine's fixtures: a tiny random model of each family, with what transformers computes for it in f32.

Run `npm run fixtures -- [NAME...]`. Each folder holds config.json, the weights, expected.json (the log-probability of
every token after the first) and gradients.safetensors (of the mean of those log-probabilities).
"""

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import torch
from reference import load, loader_for, logprobs
from safetensors.torch import save_file
from transformers import AutoConfig

TOKENS = 41

# No width is a multiple of 16, so every kernel's remainder loop runs.
SHARED = {
    "vocab_size": 67,
    "hidden_size": 36,
    "intermediate_size": 43,
    "num_hidden_layers": 2,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    "hidden_act": "silu",
    "rms_norm_eps": 1e-5,
    "bos_token_id": 1,
    "eos_token_id": 2,
}

KIMI = {
    "model_type": "kimi_linear",
    "tie_word_embeddings": False,
    "pad_token_id": None,
    "num_attention_heads": 2,
    "kv_lora_rank": 9,
    "qk_nope_head_dim": 6,
    "qk_rope_head_dim": 3,
    "moe_intermediate_size": 7,
    "routed_scaling_factor": 2.446,
}

GRANITE = {
    "tie_word_embeddings": True,
    "rope_theta": 500.0,
    "embedding_multiplier": 3.0,
    "attention_multiplier": 0.25,
    "residual_multiplier": 0.7,
    "logits_scaling": 1.5,
}

GRANITE_4 = GRANITE | {"model_type": "granitemoehybrid", "mamba_n_heads": 8, "shared_intermediate_size": 21}

# Every window is far shorter than TOKENS.
GEMMA = {
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 10,
    "query_pre_attn_scalar": 17,
    "sliding_window": 7,
    "sliding_window_pattern": 2,
    "pad_token_id": None,
}

QWEN3_5 = {
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 12,
    "linear_key_head_dim": 10,
    "linear_value_head_dim": 10,
    "rope_parameters": {
        "rope_type": "default",
        "rope_theta": 100.0,
        "partial_rotary_factor": 0.5,
        "mrope_section": [1, 1, 1],
        "mrope_interleaved": True,
    },
}

PHI = {"model_type": "phi3", "pad_token_id": None, "num_attention_heads": 3, "rope_theta": 100.0}

PHI_4 = PHI | {
    "num_key_value_heads": 1,
    "tie_word_embeddings": True,
    "partial_rotary_factor": 0.5,
    "max_position_embeddings": 512,
    "rope_scaling": {"type": "longrope", "short_factor": [1.0, 1.3, 2.1], "long_factor": [1.5, 3.0, 7.0]},
}

TOWER = {"hidden_size": 4, "intermediate_size": 4, "patch_size": 2}


@dataclass
class Family:
    config: dict
    dtype: str
    shard_size: str = "1GB"
    # Whether a layer's experts are saved as one tensor, as transformers holds them, and not one by one.
    fused: bool = False
    # Whether config.json stays as transformers saves it.
    saved_config: bool = False


# Published checkpoints spell RoPE as rope_theta and rope_scaling; transformers 5 saves rope_parameters. Both appear.
FAMILIES = {
    "llama": Family({"model_type": "llama", "tie_word_embeddings": True, "rope_theta": 100.0}, "bfloat16"),
    "llama3": Family(
        {
            "model_type": "llama",
            "tie_word_embeddings": False,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            # Of the nine frequencies, two are kept, two blended and five divided by the factor.
            "rope_theta": 100.0,
            "rope_scaling": {
                "rope_type": "llama3",
                "factor": 4.0,
                "low_freq_factor": 1.0,
                "high_freq_factor": 3.0,
                "original_max_position_embeddings": 32,
            },
        },
        "float32",
        shard_size="40KB",
    ),
    "llama-bias": Family(
        {
            "model_type": "llama",
            "tie_word_embeddings": False,
            "num_attention_heads": 3,
            "num_key_value_heads": 3,
            "attention_bias": True,
            "mlp_bias": True,
            "rope_theta": 1000.0,
            "rope_scaling": {"type": "linear", "factor": 2.5},
        },
        "float16",
    ),
    "qwen2": Family(
        {
            "model_type": "qwen2",
            "tie_word_embeddings": False,
            "num_attention_heads": 2,
            "num_key_value_heads": 1,
            "rms_norm_eps": 1e-6,
            "use_sliding_window": False,
            "sliding_window": 16,
            "rope_theta": 100.0,
            "rope_scaling": {"type": "yarn", "factor": 4.0, "original_max_position_embeddings": 32},
        },
        "bfloat16",
    ),
    "qwen3": Family(
        {
            "model_type": "qwen3",
            "tie_word_embeddings": True,
            "num_attention_heads": 4,
            "head_dim": 10,
            "rms_norm_eps": 1e-6,
            "rope_parameters": {"rope_type": "default", "rope_theta": 500.0},
        },
        "bfloat16",
    ),
    "qwen3-moe": Family(
        {
            "model_type": "qwen3_moe",
            "tie_word_embeddings": False,
            "num_hidden_layers": 3,
            "mlp_only_layers": [1],
            "num_experts": 6,
            "num_experts_per_tok": 3,
            "moe_intermediate_size": 11,
            "norm_topk_prob": True,
            "rope_theta": 500.0,
        },
        "bfloat16",
    ),
    "qwen3-moe-fused": Family(
        {
            "model_type": "qwen3_moe",
            "tie_word_embeddings": True,
            "head_dim": 4,
            "decoder_sparse_step": 2,
            "num_local_experts": 5,
            "num_experts_per_tok": 2,
            "moe_intermediate_size": 19,
            "norm_topk_prob": False,
            "rope_parameters": {"rope_type": "default", "rope_theta": 500.0},
        },
        "bfloat16",
        fused=True,
    ),
    "kimi-linear": Family(
        KIMI
        | {
            "num_hidden_layers": 3,
            "linear_attn_config": {
                "kda_layers": [1, 3],
                "full_attn_layers": [2],
                "num_heads": 2,
                "head_dim": 10,
                "short_conv_kernel_size": 4,
            },
            "q_lora_rank": None,
            "v_head_dim": 6,
            "first_k_dense_replace": 1,
            "num_experts": 5,
            "num_experts_per_token": 2,
            "num_shared_experts": 1,
            "moe_renormalize": True,
        },
        "bfloat16",
    ),
    "kimi-linear-saved": Family(
        KIMI
        | {
            "layer_types": ["full_attention", "linear_attention"],
            "mlp_layer_types": ["sparse", "dense"],
            "linear_num_heads": 3,
            "linear_head_dim": 5,
            "linear_conv_kernel_dim": 3,
            "q_lora_rank": 7,
            "v_head_dim": 11,
            "num_local_experts": 6,
            "num_experts_per_tok": 3,
            "n_shared_experts": 2,
            "n_group": 3,
            "topk_group": 2,
            "norm_topk_prob": False,
        },
        "bfloat16",
        saved_config=True,
    ),
    "granite": Family(GRANITE | {"model_type": "granite", "tie_word_embeddings": False}, "bfloat16"),
    "granitemoe": Family(
        GRANITE
        | {"model_type": "granitemoe", "intermediate_size": 11, "num_local_experts": 5, "num_experts_per_tok": 3},
        "bfloat16",
    ),
    "granite4": Family(
        GRANITE_4
        | {
            "layer_types": ["attention"] * 2,
            "position_embedding_type": "rope",
            "num_local_experts": 0,
            "num_experts_per_tok": 0,
        },
        "bfloat16",
    ),
    "granite4-moe": Family(
        GRANITE_4
        | {
            "layer_types": ["attention"] * 2,
            "position_embedding_type": "nope",
            "intermediate_size": 7,
            "num_local_experts": 4,
        },
        "bfloat16",
        saved_config=True,
    ),
    "mistral": Family({"model_type": "mistral", "head_dim": 4, "sliding_window": 9, "rope_theta": 100.0}, "bfloat16"),
    "ministral": Family(
        {
            "model_type": "ministral",
            "head_dim": 4,
            "sliding_window": 18,
            "layer_types": ["full_attention", "sliding_attention"],
        },
        "bfloat16",
        saved_config=True,
    ),
    "smollm3": Family(
        {"model_type": "smollm3", "pad_token_id": None, "no_rope_layer_interval": 2, "rope_theta": 100.0}, "bfloat16"
    ),
    "phi3": Family(PHI | {"num_key_value_heads": 3, "sliding_window": 11}, "bfloat16"),
    "phi4": Family(PHI_4 | {"original_max_position_embeddings": 128}, "bfloat16"),
    "lfm2": Family(
        {
            "model_type": "lfm2",
            "pad_token_id": None,
            "num_hidden_layers": 3,
            "full_attn_idxs": [1],
            "block_ff_dim": 40,
            "block_ffn_dim_multiplier": 1.1,
            "block_multiple_of": 5,
            "norm_eps": 1e-3,
            "rope_theta": 100.0,
        },
        "bfloat16",
    ),
    "gemma3-text": Family(GEMMA | {"model_type": "gemma3_text", "rope_theta": 500.0}, "bfloat16", saved_config=True),
    "gemma3": Family(
        {
            "model_type": "gemma3",
            "mm_tokens_per_image": 1,
            "text_config": GEMMA
            | {"rope_local_base_freq": 50.0, "rope_scaling": {"rope_type": "linear", "factor": 8.0}},
            "vision_config": TOWER | {"num_hidden_layers": 1, "num_attention_heads": 1, "image_size": 2},
        },
        "bfloat16",
    ),
    "qwen3.5-text": Family(
        QWEN3_5
        | {
            "model_type": "qwen3_5_text",
            "num_hidden_layers": 3,
            "full_attention_interval": 2,
            "linear_num_key_heads": 2,
            "linear_num_value_heads": 4,
        },
        "bfloat16",
        saved_config=True,
    ),
    "qwen3.5": Family(
        {
            "model_type": "qwen3_5",
            "tie_word_embeddings": True,
            "text_config": QWEN3_5
            | {
                "tie_word_embeddings": True,
                "layer_types": ["linear_attention", "full_attention"],
                "linear_num_key_heads": 3,
                "linear_num_value_heads": 3,
            },
            "vision_config": TOWER | {"depth": 1, "num_heads": 1, "out_hidden_size": 36, "num_position_embeddings": 4},
        },
        "bfloat16",
    ),
    "phi4-long": Family(PHI_4 | {"original_max_position_embeddings": 24}, "bfloat16"),
}


def randomize(model):
    """Gains away from 1, biases away from 0, and attention sharp enough that a wrong position shows."""
    for name, value in model.named_parameters():
        if "norm" in name:
            # A norm that scales by 1 + w starts at 0.
            least = 0.5 if value.any() or "bias" in name else -0.5
            value.data.uniform_(least, least + 1)
        elif name.endswith("dt_bias"):
            value.data.normal_(-2, 1)
        elif name.endswith(("bias", "A_log")) or "embed" in name:
            value.data.normal_(0, 0.3)
        else:
            value.data.normal_(0, 1.2 / value.shape[-1] ** 0.5)
    for name, value in model.named_buffers():
        if name.endswith("e_score_correction_bias"):
            value.normal_(0, 0.1)


def save_gradients(model, file):
    """Under the names that the weights have in their file. Some families have others in memory."""
    if not model.config.model_type.startswith(("kimi", "granitemoe")) and not hasattr(model.config, "text_config"):
        save_file({name: value.grad for name, value in model.named_parameters()}, file)
        return
    for value in [*model.parameters(), *model.buffers()]:
        value.data = torch.zeros_like(value) if value.grad is None else value.grad
    with tempfile.TemporaryDirectory() as scratch:
        model.save_pretrained(scratch)
        shutil.copyfile(Path(scratch) / "model.safetensors", file)


def write(directory, family):
    text = family.config.get("text_config")
    config = family.config | {"text_config": SHARED | text} if text else SHARED | family.config
    settings = AutoConfig.for_model(**json.loads(json.dumps(config)))
    model = loader_for(settings).from_config(settings)
    randomize(model)
    shutil.rmtree(directory, ignore_errors=True)
    model.to(getattr(torch, family.dtype))
    model.save_pretrained(directory, max_shard_size=family.shard_size, save_original_format=not family.fused)
    (directory / "generation_config.json").unlink()
    config = {"architectures": [type(model).__name__], **config, "torch_dtype": family.dtype}
    if not family.saved_config:
        (directory / "config.json").write_text(json.dumps(config, indent=2) + "\n")

    model = load(directory)
    tokens = torch.randint(SHARED["vocab_size"], (TOKENS,)).tolist()
    expected = logprobs(model, tokens)
    expected.mean().backward()
    record = {"formatVersion": 1, "tokens": tokens, "logprobs": [round(value, 7) for value in expected.tolist()]}
    (directory / "expected.json").write_text(json.dumps(record) + "\n")
    save_gradients(model, directory / "gradients.safetensors")


if __name__ == "__main__":
    for seed, (name, family) in enumerate(FAMILIES.items()):
        if name in (sys.argv[2:] or FAMILIES):
            torch.manual_seed(seed)
            write(Path(sys.argv[1]) / name, family)
