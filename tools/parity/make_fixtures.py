"""Writes the engine's fixtures: a tiny random model of each family, with what transformers computes for it in f32.

Run `npm run fixtures -- [NAME...]`. Each folder holds config.json, the weights, expected.json (the log-probability of
every token after the first) and gradients.safetensors (of the mean of those log-probabilities).
"""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import torch
from reference import load, logprobs
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModelForCausalLM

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


@dataclass
class Family:
    config: dict
    dtype: str
    shard_size: str = "1GB"
    # Whether a layer's experts are saved as one tensor, as transformers holds them, and not one by one.
    fused: bool = False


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
}


def randomize(model):
    """Gains away from 1, biases away from 0, and attention sharp enough that a wrong position shows."""
    for name, value in model.named_parameters():
        if "norm" in name:
            value.data.uniform_(0.5, 1.5)
        elif name.endswith("bias") or "embed" in name:
            value.data.normal_(0, 0.3)
        else:
            value.data.normal_(0, 1.2 / value.shape[-1] ** 0.5)


def write(directory, family):
    config = SHARED | family.config
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**json.loads(json.dumps(config))))
    randomize(model)
    shutil.rmtree(directory, ignore_errors=True)
    model.to(getattr(torch, family.dtype))
    model.save_pretrained(directory, max_shard_size=family.shard_size, save_original_format=not family.fused)
    (directory / "generation_config.json").unlink()
    config = {"architectures": [type(model).__name__], **config, "torch_dtype": family.dtype}
    (directory / "config.json").write_text(json.dumps(config, indent=2) + "\n")

    model = load(directory)
    tokens = torch.randint(config["vocab_size"], (TOKENS,)).tolist()
    expected = logprobs(model, tokens)
    expected.mean().backward()
    record = {"formatVersion": 1, "tokens": tokens, "logprobs": [round(value, 7) for value in expected.tolist()]}
    (directory / "expected.json").write_text(json.dumps(record) + "\n")
    save_file({name: value.grad for name, value in model.named_parameters()}, directory / "gradients.safetensors")


if __name__ == "__main__":
    for seed, (name, family) in enumerate(FAMILIES.items()):
        if name in (sys.argv[2:] or FAMILIES):
            torch.manual_seed(seed)
            write(Path(sys.argv[1]) / name, family)
