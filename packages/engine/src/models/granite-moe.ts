/** Granite with routed experts. Granite 4 has a shared MLP beside them or in their place, and may go without RoPE. */
import { z } from 'zod';
import type { Architecture, Projection } from './architecture.ts';
import { graniteOf, graniteSchema } from './granite.ts';
import { type DecoderConfig, readDecoder } from './kit/config.ts';
import { size } from './kit/config-fields.ts';
import { routedExperts, softmaxRule } from './kit/mixture.ts';
import { mlp, sideBySide } from './kit/mlp.ts';
import type { Piece, Place } from './kit/pieces.ts';

const MATRICES = { gateUp: 'input_linear', down: 'output_linear' };
const NO_MAMBA = 'Mamba layers are not supported';

const count = z.int().min(0).max(65_536);
export const moeSchema = graniteSchema.extend({
  num_local_experts: count.min(1).default(8),
  num_experts_per_tok: count.default(2),
});
export const hybridSchema = moeSchema.extend({
  num_local_experts: count.default(8),
  shared_intermediate_size: size.default(1024),
  position_embedding_type: z.enum(['rope', 'nope']).nullish(),
  // Without the list, every layer is one of Mamba.
  layer_types: z.array(z.enum(['attention', 'full_attention'], NO_MAMBA), NO_MAMBA),
});

/** A softmax over the best logits is the softmax over all, divided by its sum over the best. */
function expertsOf(
  raw: Record<'num_local_experts' | 'num_experts_per_tok', number>,
  { hidden, intermediate }: DecoderConfig,
  place: string,
): (at: Place) => Piece<Projection> {
  const rule = softmaxRule({ experts: raw.num_local_experts, chosen: raw.num_experts_per_tok, normalize: true }, place);
  const tensors = { ...MATRICES, router: 'router.layer' };
  return ({ prefix }) => routedExperts(`${prefix}block_sparse_moe.`, { rule, hidden, intermediate, tensors });
}

export function graniteMoe(json: unknown, place: string): Architecture {
  const { raw, config } = readDecoder(moeSchema, json, place);
  return graniteOf(raw, config, expertsOf(raw, config, place));
}

export function graniteHybrid(json: unknown, place: string): Architecture {
  const { raw, config } = readDecoder(hybridSchema, json, place);
  const expertsAt = raw.num_local_experts > 0 ? expertsOf(raw, config, place) : undefined;
  const rotation = raw.position_embedding_type === 'rope' ? config.rotation : undefined;
  return graniteOf(raw, { ...config, rotation }, (at) => {
    const shape = { hidden: config.hidden, intermediate: raw.shared_intermediate_size, names: MATRICES };
    const shared = mlp(`${at.prefix}shared_mlp.`, shape);
    return expertsAt ? sideBySide(expertsAt(at), shared) : shared;
  });
}
