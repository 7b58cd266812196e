"""Trains a model with torch.optim.Muon and AdamW, and prints the log-probabilities that it then gives.

Reads {directory, tokens, steps, learningRate, weightDecay} on standard input. The loss is the mean over the tokens.
"""

import json
import sys
from unittest.mock import patch

import torch
from reference import load, logprobs


def blocks_of(name, tensor, head_size):
    """Views of a parameter, or of its gradient: one for each head, and for each matrix of each expert."""
    if name.endswith(("q_proj.weight", "k_proj.weight", "v_proj.weight")):
        return tensor.split(head_size)
    if name.endswith("experts.gate_up_proj"):
        return [half for expert in tensor for half in expert.chunk(2)]
    return list(tensor) if tensor.ndim == 3 else [tensor]


def train(model, tokens, steps, settings):
    head_size = model.model.layers[0].self_attn.head_dim
    named = dict(model.named_parameters())
    matrices = {name: value for name, value in named.items() if ".layers." in name and value.ndim > 1}
    rest = [value for name, value in named.items() if name not in matrices]
    blocks = [block for name, value in matrices.items() for block in blocks_of(name, value.detach(), head_size)]
    muon = torch.optim.Muon(blocks, adjust_lr_fn="match_rms_adamw", **settings)
    tables, vectors = [value for value in rest if value.ndim > 1], [value for value in rest if value.ndim == 1]
    adamw = torch.optim.AdamW(
        [{"params": tables}, {"params": vectors, "weight_decay": 0}], betas=(0.9, 0.95), **settings
    )
    for _ in range(steps):
        model.zero_grad()
        (-logprobs(model, tokens).mean()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        gradients = [block for name, value in matrices.items() for block in blocks_of(name, value.grad, head_size)]
        for block, gradient in zip(blocks, gradients, strict=True):
            block.grad = gradient
        # Its iteration is in bf16, whose rounding would drown the comparison.
        with patch("torch.bfloat16", torch.float64):
            muon.step()
        adamw.step()


if __name__ == "__main__":
    job = json.load(sys.stdin)
    model = load(job["directory"])
    train(model, job["tokens"], job["steps"], {"lr": job["learningRate"], "weight_decay": job["weightDecay"]})
    print(json.dumps(logprobs(model, job["tokens"]).tolist()))
