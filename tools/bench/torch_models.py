"""Loads the job's model for PyTorch, in whichever type is faster on this machine."""

import sys
from time import perf_counter

import torch
import transformers

PROJECTIONS = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
EXPERTS = ["experts.gate_up_proj", "experts.down_proj"]


def is_mixture(model):
    return any(name.endswith(".experts") for name, _ in model.named_modules())


def faster_dtype():
    """bf16 wins where the processor has instructions for it, and loses badly elsewhere."""

    def seconds(dtype):
        x, weights = torch.ones(512, 576, dtype=dtype), torch.ones(1536, 576, dtype=dtype)
        times = []
        for _ in range(8):
            start = perf_counter()
            torch.nn.functional.linear(x, weights)
            times.append(perf_counter() - start)
        return min(times)

    return min([torch.float32, torch.bfloat16], key=seconds)


def load(job, dtype=None):
    """The model, and its set-up in words. In bf16 it has no f32 masters, which is PyTorch's fastest way to train."""
    torch.set_num_threads(job["threads"])
    transformers.utils.logging.disable_progress_bar()
    dtype = dtype or faster_dtype()
    kind = transformers.AutoModelForImageTextToText if "pictures" in job else transformers.AutoModelForCausalLM
    model = kind.from_pretrained(job["model"], dtype=dtype, attn_implementation="sdpa")
    if "pictures" in job:
        model.model.vision_model.requires_grad_(False)
        model.model.connector.requires_grad_(False)
    setup = f"PyTorch {torch.__version__}, transformers {transformers.__version__}, {str(dtype)[6:]}, SDPA"
    if "rank" not in job:
        return model, setup
    import peft

    stacks = EXPERTS if is_mixture(model) and "--attention-only" not in sys.argv else None
    config = peft.LoraConfig(
        r=job["rank"], lora_alpha=2 * job["rank"], target_modules=PROJECTIONS, target_parameters=stacks
    )
    return peft.get_peft_model(model, config, autocast_adapter_dtype=False), f"PEFT {peft.__version__}, {setup}"


def compile_layers(model):
    """One compilation serves every layer. It needs shapes that repeat, so a growing cache is left to run eagerly."""
    for layer in model.modules():
        if type(layer).__name__.endswith("DecoderLayer"):
            eager, compiled = layer.forward, torch.compile(layer.forward)
            layer.forward = lambda *args, eager=eager, compiled=compiled, **named: (
                compiled if torch.is_grad_enabled() else eager
            )(*args, **named)
    return ", torch.compile"
