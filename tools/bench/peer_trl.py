"""TRL's GRPOTrainer, with no gradient checkpointing and no reference model.

One round is one optimiser step. A job that is `whole` runs all of its rounds unprompted, and saves the model.
"""

from pathlib import Path
from statistics import fmean
from time import perf_counter

import trl
from datasets import Dataset, Image
from protocol import job, reply, rounds
from tokenizers import Tokenizer, models, pre_tokenizers
from torch_models import compile_layers, load
from transformers import AutoProcessor, PreTrainedTokenizerFast, PrinterCallback, TrainerCallback

# Larger ones cost more memory.
MICRO_BATCH = 4
SEQUENCES = job["prompts"] * job["attempts"]


def numeral_tokenizer(size):
    """Reads "t17 t4" as [17, 4], so that TRL, which takes text, gets exactly the job's ids."""
    tokenizer = Tokenizer(
        models.WordLevel({f"t{i}": i for i in range(3, size)} | {"<a>": 0, "<b>": 1, "<c>": 2}, "<a>")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<a>", bos_token="<b>", eos_token="<c>")


def inputs(model):
    """What reads a prompt, and the prompts."""
    if "pictures" not in job:
        texts = [" ".join(f"t{i}" for i in prompt) for prompts in job["rounds"] for prompt in prompts]
        return numeral_tokenizer(model.config.vocab_size), Dataset.from_dict({"prompt": texts})
    rows = [{"prompt": [{"role": "user", "content": p["question"]}], "image": p["file"]} for p in job["pictures"]]
    return AutoProcessor.from_pretrained(job["model"]), Dataset.from_list(rows).cast_column("image", Image())


def mean_id(completion_ids, **_):
    if [len(ids) for ids in completion_ids] != [job["newTokens"]] * SEQUENCES:
        raise ValueError("TRL did not sample the job's number of tokens")
    return [fmean(ids) / 1e4 for ids in completion_ids]


class TakeTurns(TrainerCallback):
    def __init__(self):
        self.turns = rounds()

    def on_step_begin(self, *_, **__):
        if next(self.turns, None) is None:
            raise SystemExit
        self.start = perf_counter()

    def on_step_end(self, *_, **__):
        reply(SEQUENCES * job["newTokens"], perf_counter() - self.start, setup)


began = perf_counter()
whole = job.get("whole", False)
model, setup = load(job)
# A run of a few steps would not win back the time that compiling takes.
setup = f"TRL {trl.__version__}, micro-batches of {MICRO_BATCH}, {setup}{'' if whole else compile_layers(model)}"
processor, prompts = inputs(model)
trainer = trl.GRPOTrainer(
    model=model,
    reward_funcs=mean_id,
    processing_class=processor,
    train_dataset=prompts,
    callbacks=[] if whole else [TakeTurns()],
    args=trl.GRPOConfig(
        output_dir=Path(job["model"]).parent / "trl",
        use_cpu=True,
        bf16=False,
        activation_checkpointing=False,
        beta=0.0,
        # By default it pads to 128 tokens, which helps only a GPU.
        pad_to_multiple_of=None,
        # That has a prefix cache, and is slower on a CPU all the same.
        use_transformers_continuous_batching=False,
        num_generations=job["attempts"],
        max_completion_length=job["newTokens"],
        generation_kwargs={"min_new_tokens": job["newTokens"]},
        per_device_train_batch_size=MICRO_BATCH,
        gradient_accumulation_steps=SEQUENCES // MICRO_BATCH,
        optim="adamw_torch_fused",
        learning_rate=1e-6,
        # One more than will run, so that the process ends when it is told to and not during another side's turn.
        max_steps=len(job["rounds"]) + (not whole),
        shuffle_dataset=False,
        logging_strategy="no",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    ),
)
trainer.remove_callback(PrinterCallback)
trainer.train()
trainer.save_model()
reply(len(job["rounds"]) * SEQUENCES * job["newTokens"], perf_counter() - began, setup)
