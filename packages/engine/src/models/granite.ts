/** Granite is Llama with four scalars, and GraniteMoE has routed experts in every layer. */
import { z } from 'zod';
import { parseAs } from '../parse.ts';
import type { Architecture } from './architecture.ts';
import { only, size } from './config-fields.ts';
import { llama } from './llama.ts';
import { type LlamaConfig, parseLlamaConfig } from './llama-config.ts';
import { checkRule, type Mixture } from './mixture.ts';

export const GRANITE_FAMILY = ['granite', 'granitemoe'] as const;

const scalar = z.number().positive().default(1);
const schema = z.looseObject({
  model_type: z.enum(GRANITE_FAMILY),
  embedding_multiplier: scalar,
  attention_multiplier: scalar,
  residual_multiplier: scalar,
  logits_scaling: scalar,
  attention_bias: only([false], 'a bias in Granite'),
  mlp_bias: only([false], 'a bias in Granite'),
  num_local_experts: size.max(65_536).default(8),
  num_experts_per_tok: size.default(2),
});

const STACKS = { router: 'router.layer', gateUp: 'input_linear', down: 'output_linear' };

/** A softmax over the best logits is the softmax over all, divided by its sum over the best. */
function mixturesOf(
  raw: z.output<typeof schema>,
  { layers, hidden, intermediate }: LlamaConfig,
  place: string,
): Mixture[] {
  const { num_local_experts: experts, num_experts_per_tok: chosen, residual_multiplier: scale } = raw;
  const rule = { experts, chosen, scoring: 'softmax', normalize: true, scale, groups: 1, chosenGroups: 1 } as const;
  checkRule(rule, `${place}: num_experts_per_tok`);
  const shape = { rule, hidden, width: hidden, intermediate, tensors: STACKS };
  return Array.from({ length: layers }, (_, layer) => ({
    prefix: `model.layers.${layer}.block_sparse_moe.`,
    ...shape,
  }));
}

export function granite(json: unknown, place: string): Architecture {
  const raw = parseAs(schema, json, place);
  const config = parseLlamaConfig({ ...raw, model_type: 'llama' }, place);
  const scales = {
    embeddings: raw.embedding_multiplier,
    scores: raw.attention_multiplier * Math.sqrt(config.heads.size),
    sublayers: raw.residual_multiplier,
    logits: 1 / raw.logits_scaling,
  };
  const mixtures = raw.model_type === 'granitemoe' ? mixturesOf(raw, config, place) : [];
  return { ...llama({ ...config, scales, mixtures }), name: raw.model_type };
}
