"""Runs TRL's trainers on the weights, pairs and rewards that parity.ts saved, and compares the results with ours."""

import json
import logging
import re
import sys
from pathlib import Path

import datasets
import torch
import transformers
import trl
from peft import LoraConfig
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, pre_tokenizers

TOLERANCE = 1e-4

datasets.disable_progress_bars()
transformers.logging.disable_progress_bar()
# TRL warns of each ungraded attempt, and ours are ungraded on purpose.
logging.getLogger("trl").setLevel(logging.ERROR)
folder = Path(sys.argv[1])
ours = json.loads((folder / "ours.json").read_text())
SETTINGS = {"output_dir": str(folder / "trl"), "use_cpu": True, "bf16": False, "report_to": "none"}


def load_base():
    return transformers.AutoModelForCausalLM.from_pretrained(folder / "base", dtype=torch.float32)


def text_of(ids):
    return "".join(f" <{each}>" for each in ids)


def make_tokenizer():
    """Reads `<7>` as id 7, so that TRL builds its own batch and masks from text."""
    size = transformers.AutoConfig.from_pretrained(folder / "base").vocab_size
    words = Tokenizer(models.WordLevel({f"<{each}>": each for each in range(size)}))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<0>", eos_token="<1>")


def by_our_names(model, fused):
    """Our adapter of q, k and v, or of gate and up, is PEFT's adapters with one A between them and their Bs stacked."""
    groups = {}
    for key, parameter in model.named_parameters():
        name = key.removeprefix("base_model.model.").replace(".default", "")
        if fused:
            name = re.sub(r"\.(gate|up)_proj", ".gate_up_proj", re.sub(r"\.[qkv]_proj", ".qkv_proj", name))
        if parameter.requires_grad:
            groups.setdefault(name, []).append(parameter)
    return groups


def dpo_gaps(name, metrics):
    weights = load_file(folder / name / "weights.safetensors")
    gradient = load_file(folder / name / "adam-mean.safetensors")
    lora = json.loads((folder / name / "checkpoint.json").read_text())["lora"]
    adapter = lora and LoraConfig(r=lora["rank"], lora_alpha=lora["alpha"], target_modules="all-linear")
    rows = [{key: text_of(ids) for key, ids in pair.items()} for pair in ours["pairs"]]
    trainer = trl.DPOTrainer(
        model=load_base(),
        # With an adapter and no reference, TRL switches the adapter off.
        ref_model=None if lora else load_base(),
        peft_config=adapter,
        args=trl.DPOConfig(beta=ours["beta"], **SETTINGS),
        train_dataset=datasets.Dataset.from_list(rows),
        processing_class=make_tokenizer(),
    )
    trained = by_our_names(trainer.model.train(), fused=bool(lora))
    if trained.keys() != weights.keys():
        raise ValueError(f"Only one side trains {trained.keys() ^ weights.keys()}")
    for key, parts in trained.items():
        values = [weights[key]] * len(parts) if "lora_A" in key else weights[key].split([len(part) for part in parts])
        for part, value in zip(parts, values, strict=True):
            part.data.copy_(value)

    loss = trainer.compute_loss(trainer.model, trainer.data_collator(list(trainer.train_dataset)))
    loss.backward()
    logged = trainer._metrics["train"]
    theirs = {"loss": loss.item(), "accuracy": logged["rewards/accuracies"][0], "margin": logged["rewards/margins"][0]}
    gaps = {f"{key} (TRL's is {value:.6f})": abs(metrics[key] - value) for key, value in theirs.items()}
    expected = {
        key: (sum if "lora_A" in key else torch.cat)([part.grad for part in parts]) for key, parts in trained.items()
    }
    errors = torch.stack([(gradient[key] - value).abs().max() for key, value in expected.items()])
    sizes = torch.stack([value.abs().max() for value in expected.values()])
    gaps[f"gradient of {len(trained)} tensors"] = errors.max().item()
    gaps["gradient, relative to each tensor's largest value"] = (errors / sizes).max().item()
    return {f"DPO, {name}: {key}": gap for key, gap in gaps.items()}


def advantage_gap(name, trainer_class, config_class, **settings):
    rewards = [reward for group in ours["groups"] for reward in group]
    rows = [{"prompt": text_of([2]), "reward": reward} for reward in rewards]
    sizes = {"num_generations": len(ours["groups"][0]), "per_device_train_batch_size": len(rows)}
    trainer = trainer_class(
        model=load_base(),
        reward_funcs=lambda reward, **_: reward,
        args=config_class(beta=0.0, max_completion_length=1, **sizes, **settings, **SETTINGS),
        train_dataset=datasets.Dataset.from_list(rows),
        processing_class=make_tokenizer(),
    )
    trainer.model.train()
    theirs = trainer._generate_and_score_completions(rows)["advantages"]
    # TRL gives an ungraded attempt 0, where we leave it out.
    mine = torch.tensor([float(each or 0) for each in ours["advantages"][name]])
    return {f"advantages, {name}": (mine - theirs).abs().max().item()}


gaps = {key: gap for step in ours["steps"] for key, gap in dpo_gaps(**step).items()}
gaps |= advantage_gap("mean", trl.GRPOTrainer, trl.GRPOConfig, scale_rewards="none")
gaps |= advantage_gap("grpo", trl.GRPOTrainer, trl.GRPOConfig)
gaps |= advantage_gap("rloo", trl.RLOOTrainer, trl.RLOOConfig)
print(f"Largest difference from TRL {trl.__version__} (limit {TOLERANCE}):")
for name, gap in gaps.items():
    print(f"{'ok  ' if gap <= TOLERANCE else 'FAIL'}  {gap:.1e}  {name}")
sys.exit(0 if all(gap <= TOLERANCE for gap in gaps.values()) else 1)
