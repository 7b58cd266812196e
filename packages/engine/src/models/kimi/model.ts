/** Kimi Linear, and the text model of Kimi K3: layers of delta or latent attention, each with an MLP or experts. */
import { at } from '@temperkit/core';
import type { Activation } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { Architecture, Attend, ParameterSpec } from '../architecture.ts';
import { decoderAround, type Stack } from '../kit/decoder.ts';
import { attend, keysAndValues } from '../kit/over-tokens.ts';
import { allOf, type Mixer, type Pass, type Piece, type Place } from '../kit/pieces.ts';
import { type KimiConfig, parseKimiConfig } from './config.ts';
import { deltaAttention } from './delta-attention.ts';
import { feedForward } from './feed-forward.ts';
import { latentAttention, latentHeads } from './latent-attention.ts';
import { nextTokenLayer } from './next-token.ts';
import { reader } from './residuals.ts';

/** Returns the new running sum. A layer that opens a block has none yet, and reads only the finished ones. */
type Layer = (tape: Tape, finished: readonly Activation[], running: Activation | undefined, pass: Pass) => Activation;

function mixerOf(place: Place, config: KimiConfig): Piece<Mixer> {
  const { delta } = at(config.layers, place.index);
  if (delta) return deltaAttention(place, config, delta);
  const [latent, heads] = [latentAttention(place.prefix, config), latentHeads(config.latent)];
  return {
    ...latent,
    caches: [keysAndValues(heads)],
    build(parameters) {
      const attention = latent.build(parameters);
      return (tape, x, { context }, addend) =>
        attention(tape, x, (_, qkv) => attend(tape, qkv, heads, context, place.index), addend);
    },
  };
}

function layerOf(prefix: string, config: KimiConfig, index: number): Piece<Layer> {
  const mixerInput = reader(`${prefix}self_attention_res_`, `${prefix}input_layernorm`, config);
  const mixer = mixerOf({ prefix: `${prefix}self_attn.`, index }, config);
  const mlpInput = reader(`${prefix}mlp_res_`, `${prefix}post_attention_layernorm`, config);
  const mlp = feedForward(prefix, config, at(config.layers, index).experts);
  return {
    ...allOf(mixerInput, mixer, mlpInput, mlp),
    build(parameters) {
      const [readForMixer, mix] = [mixerInput.build(parameters), mixer.build(parameters)];
      const [readForMlp, feed] = [mlpInput.build(parameters), mlp.build(parameters)];
      return (tape, finished, running, pass) => {
        const sum = mix(tape, readForMixer(tape, running ? [...finished, running] : finished), pass, running);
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

function stackOf(root: string, config: KimiConfig): Piece<Stack> {
  const { blockSize } = config;
  const layers = config.layers.map((_, index) => layerOf(`${root}layers.${index}.`, config, index));
  const output = reader(`${root}output_attn_res_`, undefined, config);
  return {
    ...allOf(...layers, output),
    tapeFloats: Math.max(...layers.map(({ tapeFloats }) => tapeFloats)),
    build(parameters) {
      const [built, readOutput] = [layers.map((layer) => layer.build(parameters)), output.build(parameters)];
      return (tape, embedded, pass, onLayer) => {
        let x = embedded;
        let finished: readonly Activation[] = [];
        for (const [index, layer] of built.entries()) {
          const opens = blockSize !== undefined && index % blockSize === 0;
          if (opens) finished = [...finished, x];
          const sums = finished;
          x = tape.block(x, (inner, running) => layer(inner, sums, opens ? undefined : running, pass), sums);
          if (index === built.length - 1) x = readOutput(tape, [...sums, x]);
          onLayer?.(index, x);
        }
        return x;
      };
    },
  };
}

export function kimi(json: unknown, place: string): Architecture {
  const config = parseKimiConfig(json, place);
  const outer = config.name === 'kimi_k3' ? 'language_model.' : '';
  const root = `${outer}model.`;
  const model = decoderAround({ ...config, root, headName: `${outer}lm_head` }, stackOf(root, config));
  const nextToken = config.hasNextToken ? nextTokenLayer(`${root}layers.${model.layers}.`, config) : undefined;
  return {
    ...model,
    parameters: [...model.parameters, ...(nextToken?.parameters ?? [])],
    aliases: { ...denseAliases(model.parameters), ...model.aliases },
    copied: outer ? /^(vision_tower|mm_projector)\./ : undefined,
    featureLayers: featureLayersOf(config),
    nextToken,
    build(ops, parameters) {
      const network = model.build(ops, parameters);
      if (!nextToken) return network;
      const [ahead, tokenRows] = [nextToken.build(ops, parameters), parameters.weight(model.ends.embedding)];
      return {
        ...network,
        predictAhead(tape, features, tokens, parents) {
          const overPrefixTree: Attend = (_, qkv) => tape.record(ops.attention(qkv, nextToken.heads, parents), qkv);
          const embeddings = tape.record(ops.embed(tokenRows, tokens));
          return ahead.finalNorm(tape, ahead.forward(tape, features, embeddings, overPrefixTree));
        },
      };
    },
  };
}
