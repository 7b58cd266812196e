"""Trains models with autograd and AdamW, their MLPs or experts quantised by compressed-tensors at every step.

Reads a JSON list of {directory, tokens, steps, learningRate, quantized} on standard input, where `quantized` matches
parameters' names. Prints the log-probabilities that each model then gives.
"""

import json
import re
import sys
from pathlib import Path

import torch
from compressed_tensors.compressors.mxfp4.base import MXFP4PackedCompressor
from compressed_tensors.quantization import preset_name_to_scheme
from compressed_tensors.quantization.utils.helpers import calculate_qparams
from torch.nn.utils.parametrize import register_parametrization

sys.path.append(str(Path(__file__).parent.parent / "parity"))
from reference import load, logprobs

SCHEME = preset_name_to_scheme("MXFP4A16", ["Linear"])


class StraightThrough(torch.nn.Module):
    def forward(self, master):
        weight = master.detach().flatten(0, -2)
        blocks = weight.unflatten(1, (-1, 32))
        scale, _ = calculate_qparams(blocks.amin(-1), blocks.amax(-1), SCHEME.weights)
        packed = MXFP4PackedCompressor.compress({"weight": weight.clone(), "weight_scale": scale}, SCHEME)
        rounded = MXFP4PackedCompressor.decompress(packed, SCHEME)["weight"].float().view_as(master)
        return rounded + (master - master.detach())


def train(job):
    model = load(job["directory"])
    for name in [name for name, _ in model.named_parameters() if re.search(job["quantized"], name)]:
        owner, _, parameter = name.rpartition(".")
        register_parametrization(model.get_submodule(owner), parameter, StraightThrough())
    adamw = torch.optim.AdamW(model.parameters(), lr=job["learningRate"], betas=(0.9, 0.95), weight_decay=0)
    for _ in range(job["steps"]):
        adamw.zero_grad()
        (-logprobs(model, job["tokens"]).mean()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        adamw.step()
    return logprobs(model, job["tokens"]).tolist()


if __name__ == "__main__":
    print(json.dumps([train(job) for job in json.load(sys.stdin)]))
