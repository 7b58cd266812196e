"""Log-probabilities by PEFT, in f32.

Reads a JSON list of {name, directory, tokens} on standard input, and prints one list of log-probabilities for each. A
case with `base` and `config` first has PEFT make an adapter with random weights, and save it to `directory`.
"""

import json
import sys
import warnings

import torch
from peft import AutoPeftModelForCausalLM, LoraConfig, get_peft_model
from reference import load, logprobs
from transformers import AutoModelForImageTextToText

warnings.filterwarnings("ignore")
warnings.filterwarnings("error", message=".*missing adapter keys.*")


def made(case):
    torch.manual_seed(0)
    model = get_peft_model(load(case["base"]), LoraConfig(task_type="CAUSAL_LM", **case["config"]))
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.add_(case["spread"] * torch.randn_like(parameter))
    model.save_pretrained(case["directory"])
    return model.eval()


def loaded(case):
    plain = {"attn_implementation": "eager", "experts_implementation": "eager"}
    # PEFT has no class of its own for a model that is no causal LM to transformers.
    loader = AutoModelForImageTextToText if "idefics3" in case["name"] else AutoPeftModelForCausalLM
    return loader.from_pretrained(case["directory"], dtype=torch.float32, **plain).eval()


with torch.no_grad():
    cases = json.load(sys.stdin)
    print(json.dumps([logprobs((made if "base" in case else loaded)(case), case["tokens"]).tolist() for case in cases]))
