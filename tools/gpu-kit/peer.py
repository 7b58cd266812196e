"""PyTorch's side of the race: transformers in bf16 with no f32 masters, first eager and then compiled.

The argument is the workloads as JSON. Compiling comes last, since the kit's time may run out.
"""

import json
import statistics
import sys
from time import perf_counter

try:
    import torch
    import transformers
except ImportError as error:
    print(json.dumps({"skipped": f"it needs PyTorch and transformers: {error}"}))
    sys.exit()

job = json.loads(sys.argv[1])
device = job["device"]
if device == "cuda" and not torch.cuda.is_available():
    print(json.dumps({"skipped": f"PyTorch {torch.__version__} cannot use this GPU"}))
    sys.exit()

config = transformers.AutoConfig.for_model(**job["config"])
with torch.device(device):
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16, attn_implementation="sdpa")
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)


def now():
    if device == "cuda":
        torch.cuda.synchronize()
    return perf_counter()


def tokens(rows, length):
    return torch.randint(config.vocab_size, (rows, length), device=device)


def train():
    ids = tokens(job["rows"], job["rowTokens"])
    model.train()
    start = now()
    model(ids, labels=ids, use_cache=False).loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()
    return ids.numel() / (now() - start)


@torch.inference_mode()
def decode(count, step=None):
    """With `step`, the cache is static, as a CUDA graph needs. Greedy, which is less work than ours."""
    model.eval()
    cache = static_cache if step else transformers.DynamicCache(config=config)
    if step:
        cache.reset()
    output = model(tokens(count, job["promptTokens"]), past_key_values=cache, use_cache=True, logits_to_keep=1)
    start = now()
    for _ in range(job["newTokens"] - 1):
        output = (step or model)(output.logits.argmax(-1), past_key_values=cache, use_cache=True)
    return count * (job["newTokens"] - 1) / (now() - start)


def report(workload, setup, rate_of, rounds=3):
    rate_of()
    rate = statistics.median(rate_of() for _ in range(rounds))
    setup = f"PyTorch {torch.__version__}, transformers {transformers.__version__}, {setup}"
    print(json.dumps({"workload": workload, "setup": setup, "tokensPerSecond": rate}), flush=True)


report("train", "eager", train)
report("decode-1", "eager", lambda: decode(1), rounds=1)
report("decode-batch", "eager", lambda: decode(job["batch"]), rounds=1)

# One compilation serves every layer. The loss is compiled too, which saves it most of its passes over the logits.
model.loss_function = torch.compile(model.loss_function)
for layer in model.model.layers:
    layer.forward = torch.compile(layer.forward)
report("train", "compiled", train)
for layer in model.model.layers:
    del layer.forward

static_cache = transformers.StaticCache(config=config, max_cache_len=job["promptTokens"] + job["newTokens"])
graphed = torch.compile(model.forward, mode="reduce-overhead")
report("decode-1", "compiled, static cache", lambda: decode(1, graphed))
