"""transformers on PyTorch, as bare loops with none of generate()'s or Trainer's overhead."""

from time import perf_counter

import torch
from protocol import job, reply, rounds
from torch_models import compile_layers, load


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


def choose_experts(model, work):
    """Leaves the model on its fastest implementation of routed experts, and gives its name.

    batched_mm is left out: it copies an expert's weights for each token, which suits only a few tokens on a GPU.
    """

    def seconds(name):
        model.set_experts_implementation(name)
        return min(work(model, torch.tensor(job["rounds"][0]))[1] for _ in range(3))

    fastest = min(["eager", "grouped_mm"], key=seconds)
    model.set_experts_implementation(fastest)
    return fastest


if __name__ == "__main__":
    model, setup = load(job)
    work = {"decode": decode, "train": train}[job["kind"]]
    if hasattr(model.config, "num_experts"):
        setup += f", {choose_experts(model, work)} experts"
    elif work is train:
        setup += compile_layers(model)
    for prompts in rounds():
        reply(*work(model, torch.tensor(prompts)), setup)
