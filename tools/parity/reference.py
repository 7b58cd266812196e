"""Log-probabilities by transformers, in f32.

Reads a JSON list of {directory, tokens} on standard input, and prints one list of log-probabilities for each.
"""

import json
import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText
from transformers.utils import logging

logging.disable_progress_bar()


def loader_for(config):
    """A model that also reads images is loaded whole, so that a lost tower shows."""
    return AutoModelForImageTextToText if hasattr(config, "vision_config") else AutoModelForCausalLM


def load(directory):
    """Refuses a folder that transformers would patch up silently, by inventing or dropping a tensor."""
    plain = {"attn_implementation": "eager", "experts_implementation": "eager"}
    model, report = loader_for(AutoConfig.from_pretrained(directory)).from_pretrained(
        directory, dtype=torch.float32, output_loading_info=True, **plain
    )
    if any(report.values()):
        raise ValueError(f"{directory} does not load cleanly: {report}")
    # Packed experts are unpacked to bf16, whatever dtype is asked for.
    return model.float().eval()


def logprobs(model, tokens):
    ids = torch.tensor(tokens)
    logits = model(ids[None]).logits[0, :-1]
    return logits.log_softmax(-1).gather(1, ids[1:, None])[:, 0]


if __name__ == "__main__":
    with torch.no_grad():
        cases = json.load(sys.stdin)
        print(json.dumps([logprobs(load(case["directory"]), case["tokens"]).tolist() for case in cases]))
