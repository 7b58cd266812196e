"""EAGLE-3 from transformers' Llama parts, run a chain at a time as in decoding, and differentiated by autograd."""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.models.llama import modeling_llama as llama

STEPS, DECAY, TOLERANCE = 7, 0.8, 2e-3


class Head(nn.Module):
    def __init__(self, config):
        super().__init__()
        width = config.hidden_size
        config._attn_implementation = "eager"
        self.fc = nn.Linear(3 * width, width, bias=False)
        self.midlayer = llama.LlamaDecoderLayer(config, 0)
        self.midlayer.hidden_norm = llama.LlamaRMSNorm(width, config.rms_norm_eps)
        attention = self.midlayer.self_attn
        for name in ("q_proj", "k_proj", "v_proj"):
            setattr(attention, name, nn.Linear(2 * width, getattr(attention, name).out_features, bias=False))
        self.norm = llama.LlamaRMSNorm(width, config.rms_norm_eps)
        self.lm_head = nn.Linear(width, config.draft_vocab_size, bias=False)
        self.rotary = llama.LlamaRotaryEmbedding(config)

    def forward(self, features, embeddings):
        """The output at the last of the positions so far."""
        layer, length = self.midlayer, len(features)
        x = torch.cat([layer.input_layernorm(embeddings), layer.hidden_norm(features)], -1)[None]
        angles = self.rotary(x, torch.arange(length)[None])
        mask = torch.full((length, length), -torch.inf).triu(1)[None, None]
        x = features + layer.self_attn(x, position_embeddings=angles, attention_mask=mask)[0][0]
        return (x + layer.mlp(layer.post_attention_layernorm(x)))[-1:]


folder = Path(sys.argv[1])
row = json.loads((folder / "row.json").read_text())
tokens, first = torch.tensor(row["tokens"]), row["first"]
config = AutoConfig.from_pretrained(folder / "draft")
weights = load_file(folder / "draft" / "model.safetensors")
offsets, marks = weights.pop("d2t"), weights.pop("t2d")
ids = torch.arange(len(offsets)) + offsets
assert torch.equal(ids, marks.nonzero()[:, 0])
head = Head(config)
head.load_state_dict(weights, strict=True)

target = AutoModelForCausalLM.from_pretrained(folder / "target", dtype=torch.float32)
with torch.no_grad():
    output = target(tokens[None], output_hidden_states=True)
    # hidden_states[i] goes into layer i, which is how vLLM counts. The trainer keeps features in bf16.
    depths = [output.hidden_states[i][0] for i in config.eagle_aux_hidden_state_layer_ids]
    depths = torch.cat(depths, -1).bfloat16().float()
    distributions = output.logits[0].softmax(-1)[:, ids]
    embeddings = target.get_input_embeddings()(tokens)

step_weights = DECAY ** torch.arange(STEPS)
loss, log_acceptances = 0, []
for start in range(first, len(tokens)):
    features = head.fc(depths[: start - 1])
    for step, predicted in enumerate(range(start, min(start + STEPS, len(tokens)))):
        last = head(features, embeddings[1:predicted])
        proposal = head.lm_head(head.norm(last))[0].softmax(-1)
        log_acceptance = torch.minimum(proposal, distributions[predicted - 1]).sum().log()
        loss -= step_weights[step] / step_weights.sum() * log_acceptance / (len(tokens) - first)
        if step == 0:
            log_acceptances.append(log_acceptance.item())
        features = torch.cat([features, last])
loss.backward()

ours = load_file(folder / "draft" / "adam-mean.safetensors")
theirs = {name: parameter.grad for name, parameter in head.named_parameters() if name != "lm_head.weight"}
# The saved fusion matrix is the trained one times the features' scales.
theirs["fc.weight"] *= torch.tensor(config.temperkit["featureScales"]).repeat_interleave(config.hidden_size)
gaps = {
    "log acceptance": (torch.tensor(log_acceptances) - torch.tensor(row["logprobs"])).abs().max().item(),
    "gradient, relative": max(((ours[name] - g).abs().max() / g.abs().max()).item() for name, g in theirs.items()),
}
for name, gap in gaps.items():
    print(f"{name}: largest difference {gap:.1e}")
sys.exit(0 if all(gap < TOLERANCE for gap in gaps.values()) else 1)
