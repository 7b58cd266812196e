/** Qwen3 with routed experts in all of its layers, or in some. */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { parseAs } from '../parse.ts';
import type { Architecture } from './architecture.ts';
import { flag } from './kit/config.ts';
import { size } from './kit/config-fields.ts';
import { type Mixture, routedExperts, softmaxRule } from './kit/mixture.ts';
import { MLP_NAMES } from './kit/mlp.ts';
import { type LlamaConfig, llamaOf, parseLlamaConfig } from './llama.ts';

const expertCount = z.int().min(0).max(65_536);
const schema = z.object({
  // Published configs have the first, and transformers 5 saves the second.
  num_experts: expertCount.nullish(),
  num_local_experts: expertCount.nullish(),
  num_experts_per_tok: size.default(8),
  moe_intermediate_size: size.default(768),
  norm_topk_prob: flag,
  decoder_sparse_step: size.default(1),
  mlp_only_layers: z.array(z.int()).nullish(),
});

/** By layer. A layer without one has a dense MLP. */
export function parseMixtures(json: unknown, place: string, { layers, hidden }: LlamaConfig): (Mixture | undefined)[] {
  const raw = parseAs(schema, json, place);
  const experts = raw.num_experts ?? raw.num_local_experts ?? 128;
  if (experts !== (raw.num_local_experts ?? experts)) {
    throw new InputError(`${place}: num_experts is ${experts}, but num_local_experts is ${raw.num_local_experts}.`);
  }
  if (experts === 0) return [];
  const rule = softmaxRule({ experts, chosen: raw.num_experts_per_tok, normalize: raw.norm_topk_prob }, place);
  const mixture = { rule, hidden, intermediate: raw.moe_intermediate_size, tensors: MLP_NAMES };
  return Array.from({ length: layers }, (_, layer) =>
    (layer + 1) % raw.decoder_sparse_step === 0 && !raw.mlp_only_layers?.includes(layer) ? mixture : undefined,
  );
}

export function qwen3Moe(json: unknown, place: string): Architecture {
  const config = parseLlamaConfig(json, place);
  const mixtures = parseMixtures(json, place, config);
  return llamaOf(config, ({ prefix, index }) => {
    const mixture = mixtures[index];
    return mixture && routedExperts(`${prefix}mlp.`, mixture);
  });
}
