/** A small Kimi K3 for tests. */
import { createRandom, deriveSeed, randomNormal } from '@temperkit/core';
import { isVector, type ParameterSpec, sizeOf } from '../models/architecture.ts';
import { architectureOf } from '../models/registry.ts';
import type { PlainPrecision } from '../ops/ops.ts';
import { writeModelFiles } from '../storage/model-files.ts';
import { tensorsOf } from '../weights/transfer.ts';
import { scratchDirectory, VOCABULARY } from './fixtures.ts';

/** Three blocks, the last of them short. The inputs of every MLP and expert are whole blocks of MXFP4. */
export const TINY_K3 = {
  model_type: 'kimi_linear',
  vocab_size: VOCABULARY,
  hidden_size: 32,
  intermediate_size: 32,
  num_hidden_layers: 5,
  max_position_embeddings: 256,
  rms_norm_eps: 1e-5,
  tie_word_embeddings: false,
  linear_attn_config: {
    kda_layers: [1, 2, 4],
    full_attn_layers: [3, 5],
    num_heads: 3,
    head_dim: 10,
    short_conv_kernel_size: 4,
    gate_lower_bound: -5,
    use_full_rank_gate: true,
  },
  num_attention_heads: 2,
  q_lora_rank: 12,
  kv_lora_rank: 14,
  qk_nope_head_dim: 6,
  qk_rope_head_dim: 3,
  v_head_dim: 7,
  mla_use_nope: true,
  mla_use_output_gate: true,
  attn_res_block_size: 2,
  first_k_dense_replace: 1,
  num_experts: 4,
  num_experts_per_token: 2,
  num_shared_experts: 2,
  moe_intermediate_size: 32,
  routed_expert_hidden_size: 32,
  latent_moe_use_norm: true,
  moe_renormalize: true,
  moe_router_activation_func: 'sigmoid',
  routed_scaling_factor: 1,
  num_expert_group: 1,
  hidden_act: 'situ',
  activation_situ_beta: 4,
  activation_situ_linear_beta: 25,
  num_nextn_predict_layers: 0,
};

export const k3Config = (changes: Record<string, unknown> = {}): Record<string, unknown> => ({
  model_type: 'kimi_k3',
  text_config: { ...TINY_K3, ...changes },
});

/** Unlike an untrained model's, no gain is 1 and no vector is 0, so that every parameter shows in the output. */
function livelyValues(spec: ParameterSpec): Float32Array {
  const random = createRandom(deriveSeed('lively', spec.name));
  const deviation = isVector(spec) ? 0.3 : 1.2 / Math.sqrt(spec.columns);
  return Float32Array.from({ length: sizeOf(spec) }, () => {
    const centre = spec.name.endsWith('f_b_proj.bias') ? -2 : Number(spec.role === 'gain');
    return centre + deviation * randomNormal(random);
  });
}

/** Drawing takes longer than most tests do. */
const drawn = new Map<string, Float32Array>();

/** Writes the model, with `changes` to its text config, into a folder that lasts as long as the test. */
export function tinyK3(changes: Record<string, unknown> = {}, precision: PlainPrecision = 'f32'): string {
  const [directory, config] = [scratchDirectory(), k3Config(changes)];
  const tensors = architectureOf(config, 'tinyK3').parameters.flatMap((spec) => {
    const key = `${spec.name} ${spec.columns} ${sizeOf(spec)}`;
    const values = drawn.get(key) ?? livelyValues(spec);
    drawn.set(key, values);
    return tensorsOf(spec, precision, (first, count) =>
      values.slice(first * spec.columns, (first + count) * spec.columns),
    );
  });
  writeModelFiles(directory, config, tensors);
  return directory;
}
