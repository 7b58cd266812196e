"""transformers on PyTorch, as bare loops with none of generate()'s or Trainer's overhead."""

import ctypes
import gc
import sys
from itertools import product
from time import perf_counter

import torch
from protocol import job, reply, rounds
from torch_models import compile_layers, is_mixture, load


@torch.inference_mode()
def decode(model, ids):
    output = model(ids, use_cache=True, logits_to_keep=1)
    start = perf_counter()
    for _ in range(job["newTokens"] - 1):
        output = model(output.logits.argmax(-1), cache=output.cache, use_cache=True)
    return len(ids) * (job["newTokens"] - 1), perf_counter() - start


def train(model, ids):
    model.train().zero_grad()
    start = perf_counter()
    model(ids, labels=ids, use_cache=False).loss.backward()
    return ids.numel(), perf_counter() - start


def fastest_mixture(work, dtypes):
    """The model and its set-up, in the fastest of these types and of the implementations of routed experts.

    batched_mm is left out: it copies an expert's weights for each token, which suits only a few tokens on a GPU.
    """

    def candidate(dtype, name, compiled=False):
        model, setup = load(job, dtype)
        model.set_experts_implementation(name)
        # Weights that are still mapped from their file can be dropped between turns.
        for weight in model.parameters():
            weight.data = weight.data.clone()
        return model, f"{setup}, {name} experts{compile_layers(model) if compiled else ''}"

    def seconds(choice):
        model, _ = candidate(*choice)
        return min(work(model, torch.tensor(job["rounds"][0]))[1] for _ in range(4 if choice[2:] else 3))

    choices = list(product(dtypes, ["eager", "grouped_mm"]))
    if "rank" in job:
        choices.append((dtypes[-1], "grouped_mm", True))
    fastest = min(choices, key=seconds)
    # This malloc keeps its pages, and the losers' would crowd the other sides out of memory.
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
    return candidate(*fastest)


if __name__ == "__main__":
    model, setup = load(job)
    work = {"decode": decode, "train": train}[job["kind"]]
    if is_mixture(model):
        # Small experts may favour f32 where large matrices do not.
        dtypes = [torch.float32, torch.bfloat16] if model.config.hidden_size < 512 else [model.dtype]
        del model
        model, setup = fastest_mixture(work, dtypes)
    elif work is train:
        setup += compile_layers(model)
    for prompts in rounds():
        reply(*work(model, torch.tensor(prompts)), setup)
