"""divergence.py FOLDER FORMAT...: reads what divergence.ts writes, and prints each mean Kullback-Leibler divergence."""

import sys
from collections import defaultdict

import llama_cpp as lib
import numpy as np
import torch
import transformers
from llama_models import convert, start

RACES = {"int8": "q8_0", "int4": "q4_0"}
MOST_RATIO = 1.1

folder, *formats = sys.argv[1:]


def read(dtype, count):
    return np.frombuffer(sys.stdin.buffer.read(4 * count), dtype).copy()


def llama_logits(context, tokens, shape):
    batch = lib.llama_batch_init(len(tokens), 0, 1)
    batch.n_tokens = len(tokens)
    for i, token in enumerate(tokens):
        batch.seq_id[i][0], batch.n_seq_id[i] = 0, 1
        batch.pos[i], batch.token[i], batch.logits[i] = i, token, i >= len(tokens) - shape[0]
    lib.llama_memory_clear(lib.llama_get_memory(context), False)
    if status := lib.llama_decode(context, batch):
        raise RuntimeError(f"llama_decode returned {status}")
    lib.llama_batch_free(batch)
    return np.ctypeslib.as_array(lib.llama_get_logits(context), shape)


def open_llama(dtype):
    params = lib.llama_context_default_params()
    params.n_threads = params.n_threads_batch = torch.get_num_threads()
    weights = lib.llama_model_load_from_file(bytes(convert(folder, dtype)), lib.llama_model_default_params())
    return lib.llama_init_from_model(weights, params)


start()
transformers.utils.logging.disable_progress_bar()
torch.set_grad_enabled(False)
contexts = {dtype: open_llama(dtype) for dtype in RACES.values()}
model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
windows = defaultdict(list)
while len(length := read(np.int32, 1)):
    tokens = read(np.int32, length[0]).tolist()
    exact = model(torch.tensor([tokens]), logits_to_keep=len(tokens) // 2).logits[0].log_softmax(-1)
    logits = {name: read(np.float32, exact.numel()).reshape(exact.shape) for name in formats}
    logits |= {name: llama_logits(context, tokens, tuple(exact.shape)) for name, context in contexts.items()}
    for name, values in logits.items():
        gaps = exact - torch.from_numpy(values).log_softmax(-1)
        windows[name].append((exact.exp() * gaps).sum(-1).mean().item())

ratios = {name: np.mean(windows[name]) / np.mean(windows[peer]) for name, peer in RACES.items()}
for name, values in windows.items():
    error = np.std(values, ddof=1) / len(values) ** 0.5
    against = f", {ratios[name]:.2f} times {RACES[name]}'s" if name in ratios else ""
    print(f"{name:6}{np.mean(values):.5f} ± {error:.5f} nats a token{against}")
sys.exit(int(max(ratios.values()) > MOST_RATIO))
