"""llama.cpp through its C API: one llama_decode a step, and an argmax over its logits in place.

Which settings are fastest depends on the CPU and the batch, so it first tries every combination and keeps the best.
"""

import itertools
import sys
from time import perf_counter

import llama_cpp as lib
import numpy as np
from llama_models import convert, start
from protocol import job, reply, rounds

SEQUENCES = job["prompts"]
TRIALS = 3


class Decoder:
    def __init__(self, dtype, flash, unified):
        self.setup = (
            f"llama-cpp-python {lib.__version__}, {dtype}, flash attention {'on' if flash else 'off'}, "
            f"{'one cache' if unified else 'a cache a sequence'}"
        )
        loading = lib.llama_model_default_params()
        # Read into huge pages, weights stream faster than from a mapped file.
        loading.load_mode = lib.LLAMA_LOAD_MODE_NONE
        self.model = lib.llama_model_load_from_file(bytes(convert(job["model"], dtype)), loading)
        params = lib.llama_context_default_params()
        params.n_ctx = SEQUENCES * (job["promptTokens"] + job["newTokens"])
        params.n_seq_max = SEQUENCES
        params.n_threads = params.n_threads_batch = job["threads"]
        params.flash_attn_type = lib.LLAMA_FLASH_ATTN_TYPE_ENABLED if flash else lib.LLAMA_FLASH_ATTN_TYPE_DISABLED
        params.kv_unified = unified
        self.context = self.model and lib.llama_init_from_model(self.model, params)
        if not self.context:
            raise RuntimeError(f"could not start {self.setup}")
        self.vocabulary = lib.llama_vocab_n_tokens(lib.llama_model_get_vocab(self.model))
        self.batch = lib.llama_batch_init(SEQUENCES * job["promptTokens"], 0, 1)

    def fill(self, entries):
        batch = self.batch
        batch.n_tokens = len(entries)
        for i, (sequence, position, token, wanted) in enumerate(entries):
            batch.seq_id[i][0], batch.n_seq_id[i] = sequence, 1
            batch.pos[i], batch.token[i], batch.logits[i] = position, token, wanted

    def step(self):
        if status := lib.llama_decode(self.context, self.batch):
            raise RuntimeError(f"llama_decode returned {status}")
        return np.ctypeslib.as_array(lib.llama_get_logits(self.context), (SEQUENCES, self.vocabulary)).argmax(1)

    def decode(self, prompts):
        lib.llama_memory_clear(lib.llama_get_memory(self.context), False)
        length = job["promptTokens"]
        self.fill([(s, i, token, i == length - 1) for s, ids in enumerate(prompts) for i, token in enumerate(ids)])
        self.fill([(s, length, token, True) for s, token in enumerate(self.step().tolist())])
        tokens = np.ctypeslib.as_array(self.batch.token, (SEQUENCES,))
        positions = np.ctypeslib.as_array(self.batch.pos, (SEQUENCES,))
        began = perf_counter()
        for _ in range(job["newTokens"] - 1):
            tokens[:] = self.step()
            positions += 1
        return SEQUENCES * (job["newTokens"] - 1), perf_counter() - began

    def close(self):
        lib.llama_batch_free(self.batch)
        lib.llama_free(self.context)
        lib.llama_model_free(self.model)


def best_seconds(settings):
    decoder = Decoder(*settings)
    tokens, seconds = min(decoder.decode(job["rounds"][0]) for _ in range(TRIALS))
    decoder.close()
    print(f"  trying {decoder.setup}: {tokens / seconds:.1f} tokens/s", file=sys.stderr)
    return seconds


if __name__ == "__main__":
    start()
    print(f"  llama.cpp was built with {lib.llama_print_system_info().decode()}", file=sys.stderr)
    choices = itertools.product(
        job.get("gguf", ["f16", "bf16"]), [False, True], [False, True] if SEQUENCES > 1 else [False]
    )
    fastest = Decoder(*min(choices, key=best_seconds))
    for prompts in rounds():
        reply(*fastest.decode(prompts), fastest.setup)
