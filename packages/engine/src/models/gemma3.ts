/** Gemma 3's text model. Most layers have a window and a RoPE of their own, and every sublayer a norm on each side. */
import { z } from 'zod';
import type { Architecture } from './architecture.ts';
import { attention } from './kit/attention.ts';
import { decoderSchema, flag, readDecoder, windowedLayers } from './kit/config.ts';
import { absent, only, size } from './kit/config-fields.ts';
import { alsoNamed, type DecoderOptions, decoder } from './kit/decoder.ts';
import { layer } from './kit/layers.ts';
import { geglu, mlp } from './kit/mlp.ts';
import { rotationOf } from './kit/rope.ts';
import { ropeOf, ropeSettings } from './kit/rope-config.ts';
import { textSection } from './kit/wrapper.ts';

const schema = decoderSchema
  .omit({ hidden_act: true })
  .extend({
    hidden_activation: only(['gelu_pytorch_tanh'], 'an activation other than "gelu_pytorch_tanh"'),
    attention_bias: flag,
    query_pre_attn_scalar: z.number().positive().default(256),
    sliding_window: size.default(4096),
    sliding_window_pattern: size.default(6),
    layer_types: windowedLayers,
    rope_local_base_freq: z.number().positive().default(10_000),
    rope_parameters: z
      .strictObject({ full_attention: ropeSettings, sliding_attention: ropeSettings })
      .partial()
      .nullish(),
    attn_logit_softcapping: absent('capping scores'),
    final_logit_softcapping: absent('capping logits'),
    use_bidirectional_attention: only([false], 'attention in both directions'),
  })
  .transform(({ rope_parameters: both, ...rest }) => ({
    ...rest,
    rope_parameters: both?.full_attention,
    localRope: { rope_theta: rest.rope_local_base_freq, rope_parameters: both?.sliding_attention },
  }));
/** The larger models' configs leave out whatever is the default. */
const DEFAULTS = {
  vocab_size: 262_208,
  hidden_size: 2304,
  intermediate_size: 9216,
  num_hidden_layers: 26,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  head_dim: 256,
  max_position_embeddings: 131_072,
  rope_theta: 1e6,
  tie_word_embeddings: true,
};
const NORMS = {
  before: ['input_layernorm', 'pre_feedforward_layernorm'],
  after: ['post_attention_layernorm', 'post_feedforward_layernorm'],
} as const;

/** `slides` says of each layer whether it has the window, and `localRope` is the RoPE of those that do. */
export function readGemma3(json: unknown, place: string) {
  const { raw, config } = readDecoder(schema, json, place, DEFAULTS);
  const { rope } = ropeOf(raw.localRope, { headSize: config.heads.size, declared: config.contextLength }, place);
  const slides = Array.from({ length: config.layers }, (_, index) =>
    raw.layer_types ? raw.layer_types[index] === 'sliding_attention' : (index + 1) % raw.sliding_window_pattern > 0,
  );
  return { raw, config, slides, localRope: rope };
}

export function gemma3Text(
  json: unknown,
  place: string,
  names?: Pick<DecoderOptions, 'root' | 'headName'>,
): Architecture {
  const { raw, config: common, slides, localRope } = readGemma3(json, place);
  const { heads, hidden } = common;
  const config = { ...common, ...names, norm: { ...common.norm, gainOffset: 1 }, embeddingScale: Math.sqrt(hidden) };
  const full = {
    ...config,
    headNorm: true,
    attentionBias: raw.attention_bias,
    scale: raw.query_pre_attn_scalar ** -0.5,
  };
  const local = { ...full, window: raw.sliding_window, rotation: rotationOf(localRope, heads.size) };
  return decoder(config, (at) => {
    const feed = mlp(`${at.prefix}mlp.`, { ...config, activation: geglu });
    return layer(at, { ...config, ...NORMS }, attention(at, slides[at.index] ? local : full), feed);
  });
}

export function gemma3(json: unknown, place: string): Architecture {
  const names = { root: 'language_model.model.', headName: 'language_model.lm_head' };
  const text = alsoNamed(gemma3Text(...textSection(json, place), names), names.root, 'model.language_model.');
  return { ...text, copied: /^(model\.)?(vision_tower|multi_modal_projector)\./ };
}
