/** Llama, and Qwen2 and Qwen3, which add biases or norms to its attention. */
import { InputError } from '@temperkit/core';
import type { Architecture, Projection } from './architecture.ts';
import { type AttentionOptions, attention } from './kit/attention.ts';
import { type DecoderConfig, decoderSchema, flag, readDecoder } from './kit/config.ts';
import { only, size } from './kit/config-fields.ts';
import { decoder } from './kit/decoder.ts';
import { layer } from './kit/layers.ts';
import { type MlpOptions, mlp } from './kit/mlp.ts';
import type { Piece, Place } from './kit/pieces.ts';

export const LLAMA_FAMILY = ['llama', 'qwen2', 'qwen3', 'qwen3_moe'] as const;

const schema = decoderSchema.extend({
  attention_bias: flag,
  mlp_bias: flag,
  sliding_window: size.nullish(),
  use_sliding_window: only([false], 'sliding-window attention'),
});

export type LlamaConfig = DecoderConfig &
  Pick<AttentionOptions, 'headNorm' | 'attentionBias' | 'outputBias'> &
  Pick<MlpOptions, 'mlpBias'>;

export function parseLlamaConfig(json: unknown, place: string): LlamaConfig {
  const name = Object(json).model_type;
  const defaults = name === 'llama' ? {} : { max_position_embeddings: 32_768, head_dim: name === 'qwen3' ? 128 : null };
  const { raw, config } = readDecoder(schema, json, place, defaults);
  if (name === 'qwen2') return { ...config, attentionBias: true, outputBias: false };
  if (name !== 'llama') return { ...config, attentionBias: raw.attention_bias, headNorm: true };
  // Qwen's window is off unless use_sliding_window is set.
  if (raw.sliding_window && raw.sliding_window < config.contextLength) {
    throw new InputError(`${place}: sliding_window is ${raw.sliding_window}: a Llama has no sliding-window attention.`);
  }
  return { ...config, attentionBias: raw.attention_bias, mlpBias: raw.mlp_bias };
}

/** `expertsAt` gives what some layers have in place of their MLP. */
export function llamaOf(config: LlamaConfig, expertsAt?: (at: Place) => Piece<Projection> | undefined): Architecture {
  return decoder(config, (at) =>
    layer(at, config, attention(at, config), expertsAt?.(at) ?? mlp(`${at.prefix}mlp.`, config)),
  );
}

export const llama = (json: unknown, place: string): Architecture => llamaOf(parseLlamaConfig(json, place));
