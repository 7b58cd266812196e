/** Kimi Linear, and the text model of Kimi K3: layers of delta or latent attention, each with an MLP or experts. */
import { at } from '@temperkit/core';
import { deltaCacheFloats } from '../../ops/delta-ops.ts';
import type { Activation } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import { type Architecture, type Attend, attend, type Batch, type ParameterSpec } from '../architecture.ts';
import type { KimiConfig } from './config.ts';
import { deltaAttention, type Mixer } from './delta-attention.ts';
import { feedForward } from './feed-forward.ts';
import { latentAttention, latentHeads } from './latent-attention.ts';
import { nextTokenLayer } from './next-token.ts';
import { allOf, matrix, norm, type Piece } from './pieces.ts';
import { reader } from './residuals.ts';

/** Returns the new running sum. A layer that opens a block has none yet, and reads only the finished ones. */
type Layer = (
  tape: Tape,
  finished: readonly Activation[],
  running: Activation | undefined,
  context: Batch['context'],
) => Activation;

function mixerOf(prefix: string, config: KimiConfig, index: number): Piece<Mixer> {
  const { delta } = at(config.layers, index);
  if (delta) return deltaAttention(prefix, config, delta, index);
  const [latent, heads] = [latentAttention(prefix, config), latentHeads(config.latent)];
  return {
    ...latent,
    build(parameters) {
      const attention = latent.build(parameters);
      return (tape, x, context, addend) =>
        attention(tape, x, (_, qkv) => attend(tape, qkv, heads, context, index), addend);
    },
  };
}

function layerOf(prefix: string, config: KimiConfig, index: number): Piece<Layer> {
  const mixerInput = reader(`${prefix}self_attention_res_`, `${prefix}input_layernorm`, config);
  const mixer = mixerOf(`${prefix}self_attn.`, config, index);
  const mlpInput = reader(`${prefix}mlp_res_`, `${prefix}post_attention_layernorm`, config);
  const mlp = feedForward(prefix, config, at(config.layers, index).experts);
  return {
    ...allOf(mixerInput, mixer, mlpInput, mlp),
    build(parameters) {
      const [readForMixer, mix] = [mixerInput.build(parameters), mixer.build(parameters)];
      const [readForMlp, feed] = [mlpInput.build(parameters), mlp.build(parameters)];
      return (tape, finished, running, context) => {
        const sum = mix(tape, readForMixer(tape, running ? [...finished, running] : finished), context, running);
        return feed(tape, readForMlp(tape, [...finished, sum]), sum);
      };
    },
  };
}

/** The ends of the first, the middle and the last block: for K3's eight blocks, 1, 4 and 8. Or else layers so placed. */
function featureLayersOf({ layers: { length }, blockSize = 1 }: KimiConfig): [number, number, number] {
  const blocks = Math.ceil(length / blockSize);
  if (blockSize > 1 && blocks >= 3) return [blockSize - 1, Math.ceil(blocks / 2) * blockSize - 1, length - 1];
  return [Math.floor((length - 1) / 8), Math.floor((length - 1) / 2), length - 1];
}

/** transformers saves a dense MLP under the name that a layer's experts have. */
function denseAliases(specs: readonly ParameterSpec[]): Record<string, string> {
  const tensors = specs.filter(({ name }) => name.includes('.mlp.')).flatMap(({ parts }) => parts);
  return Object.fromEntries(tensors.map(({ tensor }) => [tensor.replace('.mlp.', '.block_sparse_moe.'), tensor]));
}

export function kimi(config: KimiConfig): Architecture {
  const { hidden, blockSize, tied } = config;
  const isK3 = config.name === 'kimi_k3';
  const root = isK3 ? 'language_model.' : '';
  const table = (name: string): ParameterSpec => ({
    ...matrix(root + name, config.vocabularySize, hidden),
    role: 'table',
  });
  const [embedding, head] = [table('model.embed_tokens'), table('lm_head')];
  const ends = { embedding: embedding.name, norm: `${root}model.norm`, head: (tied ? embedding : head).name };
  const layers = config.layers.map((_, index) => layerOf(`${root}model.layers.${index}.`, config, index));
  const [output, finalNorm] = [
    reader(`${root}model.output_attn_res_`, undefined, config),
    norm(ends.norm, hidden, config.epsilon),
  ];
  const nextToken = config.hasNextToken ? nextTokenLayer(`${root}model.layers.${layers.length}.`, config) : undefined;
  const heads = latentHeads(config.latent);
  const body = allOf(...layers, output, finalNorm).specs;

  return {
    name: config.name,
    vocabularySize: config.vocabularySize,
    contextLength: config.contextLength,
    parameters: [...(tied ? [embedding] : [embedding, head]), ...body, ...(nextToken?.parameters ?? [])],
    ends,
    aliases: { ...denseAliases(body), ...(tied && { [`${head.name}.weight`]: `${embedding.name}.weight` }) },
    derived: /\.rotary_emb\.inv_freq$/,
    copied: isK3 ? /^(vision_tower|mm_projector)\./ : undefined,
    layers: layers.length,
    tapeFloats: Math.max(...layers.map(({ tapeFloats }) => tapeFloats)),
    residualFloats: hidden,
    cacheFloats: config.layers.reduce(
      (sum, { delta }) => sum + (delta ? deltaCacheFloats(delta) : 2 * heads.keys * heads.size),
      0,
    ),
    featureLayers: featureLayersOf(config),
    nextToken,
    build(ops, parameters) {
      const built = layers.map((layer) => layer.build(parameters));
      const [readOutput, normalize] = [output.build(parameters), finalNorm.build(parameters)];
      const tokenRows = parameters.weight(ends.embedding);
      const ahead = nextToken?.build(ops, parameters);
      return {
        createCaches: (saved) =>
          config.layers.map(({ delta }, index) =>
            delta ? ops.delta.createCache(delta, saved?.[index]) : ops.createCache(heads, saved?.[index]),
          ),
        forward(tape, { tokens, outputs, context }, onLayer) {
          let x = tape.record(ops.embed(tokenRows, tokens));
          let finished: readonly Activation[] = [];
          for (const [index, layer] of built.entries()) {
            const opens = blockSize !== undefined && index % blockSize === 0;
            if (opens) finished = [...finished, x];
            const sums = finished;
            x = tape.block(x, (inner, running) => layer(inner, sums, opens ? undefined : running, context), sums);
            if (index === built.length - 1) x = readOutput(tape, [...sums, x]);
            onLayer?.(index, x);
          }
          return normalize(tape, tape.record(ops.gatherRows(x, outputs), x));
        },
        logits: parameters.projection(ends.head),
        predictAhead:
          ahead &&
          ((tape, features, tokens, parents) => {
            const overPrefixTree: Attend = (_, qkv) => tape.record(ops.attention(qkv, heads, parents), qkv);
            const embeddings = tape.record(ops.embed(tokenRows, tokens));
            return ahead.finalNorm(tape, ahead.forward(tape, features, embeddings, overPrefixTree));
          }),
      };
    },
  };
}
