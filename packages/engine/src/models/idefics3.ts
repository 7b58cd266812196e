/**
 * Idefics3, which SmolVLM is: a Llama that reads tiles of images in place of some tokens. SigLIP's tower turns a tile's
 * patches into features, and the connector joins each square of those into one token.
 */
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { Activation } from '../ops/ops.ts';
import { parseAs } from '../parse.ts';
import { Tape } from '../tape.ts';
import type { Architecture, ParameterSpec, VisionSpec } from './architecture.ts';
import { only, size } from './kit/config-fields.ts';
import { allOf, chain, gain, linear, type Piece, type RowMap } from './kit/pieces.ts';
import { textSection } from './kit/wrapper.ts';
import { llamaOf, parseLlamaConfig } from './llama.ts';

const TOWER = 'model.vision_model.';

/** Defaults are transformers'. */
const schema = z.object({
  image_token_id: z.int().nonnegative().default(128_257),
  scale_factor: size.default(2),
  text_config: z.object({ model_type: only(['llama'], 'a text model other than "llama"') }),
  vision_config: z.object({
    hidden_size: size.default(1152),
    intermediate_size: size.default(3072),
    num_hidden_layers: size.max(4096).default(12),
    num_attention_heads: size.default(16),
    num_channels: only([3], 'an image of other than 3 channels'),
    image_size: size.max(4096).default(224),
    patch_size: size.default(32),
    hidden_act: only(['gelu_pytorch_tanh'], 'an activation other than "gelu_pytorch_tanh"'),
    layer_norm_eps: z.number().nonnegative().default(1e-6),
  }),
});
type Config = z.output<typeof schema>;

function layerNorm(name: string, { hidden_size, layer_norm_eps }: Config['vision_config']): Piece<RowMap> {
  const parts = [{ tensor: `${name}.bias`, rows: hidden_size }];
  return {
    specs: [gain(name, hidden_size), { name: `${name}.bias`, role: 'bias', columns: 1, parts }],
    tapeFloats: hidden_size,
    build: (parameters) => (tape, x) =>
      tape.constant(
        tape.ops.encoder.layerNorm(x, parameters.weight(name), parameters.weight(`${name}.bias`), layer_norm_eps),
      ),
  };
}

function towerLayer(prefix: string, config: Config['vision_config']): Piece<RowMap> {
  const { hidden_size: hidden, intermediate_size: wide, num_attention_heads: count } = config;
  const heads = { queries: count, keys: count, size: hidden / count };
  const biased = { bias: true };
  const modules = Object.fromEntries(['q', 'k', 'v'].map((name) => [`${prefix}self_attn.${name}_proj`, hidden]));
  const pieces = [
    chain(layerNorm(`${prefix}layer_norm1`, config), linear(`${prefix}self_attn.qkv_proj`, modules, hidden, biased)),
    linear(`${prefix}self_attn.out_proj`, hidden, hidden, biased),
    chain(layerNorm(`${prefix}layer_norm2`, config), linear(`${prefix}mlp.fc1`, wide, hidden, biased)),
    linear(`${prefix}mlp.fc2`, hidden, wide, biased),
  ] as const;
  return {
    ...allOf(...pieces),
    build(parameters) {
      const [toQkv, fromHeads] = [pieces[0].build(parameters), pieces[1].build(parameters)];
      const [widen, narrow] = [pieces[2].build(parameters), pieces[3].build(parameters)];
      const run: RowMap = (tape, x) => {
        const { encoder } = tape.ops;
        const mixed = fromHeads(tape, tape.constant(encoder.fullAttention(toQkv(tape, x), heads)), x);
        return narrow(tape, tape.constant(encoder.gelu(widen(tape, mixed))), mixed);
      };
      return (tape, x) => tape.block(x, run);
    },
  };
}

function visionOf(config: Config, textWidth: number): VisionSpec {
  const { image_token_id: token, scale_factor: factor, vision_config: vision } = config;
  const { hidden_size: hidden, image_size: tileSize, patch_size: patchSize } = vision;
  const [side, patchValues] = [tileSize / patchSize, 3 * patchSize ** 2];
  const embedding = linear(`${TOWER}embeddings.patch_embedding`, hidden, patchValues, { bias: true });
  const asConvolution = (spec: ParameterSpec): ParameterSpec =>
    spec.role === 'bias'
      ? spec
      : { ...spec, parts: spec.parts.map((part) => ({ ...part, shape: [hidden, 3, patchSize, patchSize] })) };
  const positions = linear(`${TOWER}embeddings.position_embedding`, side ** 2, hidden);
  const layers = chain(
    ...Array.from({ length: vision.num_hidden_layers }, (_, i) => towerLayer(`${TOWER}encoder.layers.${i}.`, vision)),
    layerNorm(`${TOWER}post_layernorm`, vision),
  );
  const connector = linear('model.connector.modality_projection.proj', textWidth, hidden * factor ** 2);

  const [across, tokensPerTile] = [side / factor, (side / factor) ** 2];
  const allPatches = new Int32Array(side ** 2).map((_, patch) => patch);
  // For each place in a square, rows outer, the patch that each token has there.
  const places = Array.from({ length: factor ** 2 }, (_, place) =>
    new Int32Array(tokensPerTile).map((_, square) => {
      const row = Math.floor(square / across) * factor + Math.floor(place / factor);
      return row * side + (square % across) * factor + (place % factor);
    }),
  );
  const pieces = places.map((_, source) => ({ source, from: 0, count: hidden }));
  return {
    ...{ token, tileSize, patchSize, tokensPerTile },
    parameters: [
      ...embedding.specs.map(asConvolution),
      ...positions.specs.map((spec): ParameterSpec => ({ ...spec, role: 'table' })),
      ...allOf(layers, connector).specs,
    ],
    build(ops, parameters) {
      const [embed, run, connect] = [
        embedding.build(parameters),
        layers.build(parameters),
        connector.build(parameters),
      ];
      const table = parameters.weight(`${TOWER}embeddings.position_embedding`);
      return (patches) =>
        Tape.with(ops, 'forget', (tape) => {
          const values = tape.constant(ops.upload(patches, side ** 2, patchValues));
          const features = run(tape, embed(tape, values, tape.record(ops.embed(table, allPatches))));
          const squares: Activation[] = places.map((rows) => tape.record(ops.gatherRows(features, rows)));
          return connect(tape, tape.record(ops.joinColumns(squares, pieces))).dataSync<'float32'>();
        });
    },
  };
}

export function idefics3(json: unknown, place: string): Architecture {
  const config = parseAs(schema, json, place);
  const { image_size, patch_size, hidden_size, num_attention_heads } = config.vision_config;
  if (image_size % (patch_size * config.scale_factor) !== 0 || hidden_size % (2 * num_attention_heads) !== 0) {
    throw new InputError(
      `${place}: vision_config: image_size must be a multiple of patch_size × scale_factor, and hidden_size of twice num_attention_heads.`,
    );
  }
  const [section, sectionPlace] = textSection(json, place);
  const text = parseLlamaConfig({ ...section, model_type: 'llama' }, sectionPlace);
  return {
    ...llamaOf({ ...text, name: 'idefics3', root: 'model.text_model.' }),
    copied: /^model\.(vision_model|connector)\./,
    vision: visionOf(config, text.hidden),
  };
}
