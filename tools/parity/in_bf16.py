"""Log-probabilities and the gradient of each norm's gain, from transformers in f32 and in bf16."""

import json
import sys

import torch
import transformers

job = json.load(sys.stdin)
ids = torch.tensor([job["tokens"]])


def run(dtype):
    model = transformers.AutoModelForCausalLM.from_pretrained(job["directory"], dtype=dtype)
    logprobs = model(ids).logits[0, :-1].float().log_softmax(-1).gather(1, ids[0, 1:, None])[:, 0]
    logprobs.sum().backward()
    gradients = dict(model.named_parameters())
    gains = torch.cat([gradients[name].grad.float() for name in job["gains"]])
    return {"logprobs": logprobs.tolist(), "gradient": gains.tolist()}


print(json.dumps({"f32": run(torch.float32), "bf16": run(torch.bfloat16)}))
