/** A whole model: an embedding, layers, a norm and a head. */
import { sum } from '@temperkit/core';
import type { Activation, Norm } from '../../ops/ops.ts';
import type { Tape } from '../../tape.ts';
import type { Architecture, Network, ParameterSpec } from '../architecture.ts';
import type { Layer } from './layers.ts';
import { allOf, matrix, norm, type Pass, type Piece, type Place } from './pieces.ts';
import type { Rotation } from './rope.ts';

export interface DecoderOptions extends Pick<Architecture, 'name' | 'vocabularySize' | 'contextLength'> {
  hidden: number;
  norm: Norm;
  tied: boolean;
  longAfter?: number;
  /** What the names of all tensors but the head start with. Default `model.`. */
  root?: string;
  /** Default `lm_head`. */
  headName?: string;
  /** Under `root`. Default `norm`. */
  normName?: string;
  /** These multiply the embeddings, and the final norm's output. */
  embeddingScale?: number;
  logitScale?: number;
}

/** All of the layers. Its `tapeFloats` is that of the largest. */
export type Stack = (tape: Tape, x: Activation, pass: Pass, onLayer: Parameters<Network['forward']>[2]) => Activation;

const scaled = (tape: Tape, x: Activation, factor = 1): Activation =>
  factor === 1 ? x : tape.record(tape.ops.scale(x, factor), x);

/** For a model whose layers do not simply follow one another. */
export function decoderAround(options: DecoderOptions, stack: Piece<Stack>): Architecture {
  const { name, vocabularySize, contextLength, hidden, tied, root = 'model.', embeddingScale, logitScale } = options;
  const { longAfter = Number.POSITIVE_INFINITY } = options;
  const table = (module: string): ParameterSpec => ({ ...matrix(module, vocabularySize, hidden), role: 'table' });
  const [embedding, head] = [table(`${root}embed_tokens`), table(options.headName ?? 'lm_head')];
  const ends = {
    embedding: embedding.name,
    norm: root + (options.normName ?? 'norm'),
    head: (tied ? embedding : head).name,
  };
  const finalNorm = norm(ends.norm, hidden, options.norm);
  const { specs, caches } = allOf(stack, finalNorm);
  return {
    ...{ name, vocabularySize, contextLength, longAfter, ends, logitScale, gainOffset: options.norm.gainOffset },
    parameters: [embedding, ...(tied ? [] : [head]), ...specs],
    aliases: tied ? { [`${head.name}.weight`]: `${embedding.name}.weight` } : {},
    derived: /\.rotary_emb\.inv_freq$/,
    layers: caches.length,
    recurrent: caches.some(({ recurrent }) => recurrent),
    tapeFloats: stack.tapeFloats,
    residualFloats: hidden,
    cacheFloats: sum(caches.map(({ floats }) => floats)),
    keyFloats: sum(caches.map(({ floats, headSize, recurrent }) => (headSize && !recurrent ? floats : 0))),
    largestHead: Math.max(0, ...caches.map(({ headSize = 0 }) => headSize)),
    build(ops, parameters) {
      const [run, normalize] = [stack.build(parameters), finalNorm.build(parameters)];
      const tokenRows = parameters.weight(ends.embedding);
      const embed = (tape: Tape, tokens: Int32Array): Activation => {
        const imageIds = tokens.filter((id) => id >= vocabularySize);
        const ids = tokens.map((id) => (id < vocabularySize ? id : 0));
        const text = scaled(tape, tape.record(ops.embed(tokenRows, ids)), embeddingScale);
        if (imageIds.length === 0) return text;
        if (!parameters.imageRows) throw new RangeError(`no token has the id ${imageIds[0]}`);
        const images = tape.constant(ops.upload(parameters.imageRows(imageIds), imageIds.length, hidden));
        let next = tokens.length;
        const order = tokens.map((id, row) => (id < vocabularySize ? row : next++));
        const both = tape.record(ops.joinRows(text, images), text, images);
        return tape.record(ops.gatherRows(both, order), both);
      };
      return {
        createCaches: (saved) => caches.map((cache, index) => cache.create(ops, saved?.[index])),
        forward(tape, { tokens, positions, isLong, outputs, context, anglesOf: given }, onLayer) {
          const anyIsLong = positions.some((position) => position >= longAfter);
          const tables = new Map<Rotation, Activation>();
          const anglesOf = (rotation: Rotation): Activation => {
            const angles =
              tables.get(rotation) ??
              tape.constant(
                ops.upload(rotation.angles(positions, isLong ?? (() => anyIsLong)), tokens.length, rotation.width),
              );
            tables.set(rotation, angles);
            return angles;
          };
          const x = run(tape, embed(tape, tokens), { context, anglesOf: given ?? anglesOf }, onLayer);
          return scaled(tape, normalize(tape, tape.record(ops.gatherRows(x, outputs), x)), logitScale);
        },
        logits: parameters.projection(ends.head),
      };
    },
  };
}

export function decoder(
  options: DecoderOptions & { layers: number },
  layerAt: (place: Place) => Piece<Layer>,
): Architecture {
  const layers = Array.from({ length: options.layers }, (_, index) =>
    layerAt({ prefix: `${options.root ?? 'model.'}layers.${index}.`, index }),
  );
  return decoderAround(options, {
    ...allOf(...layers),
    tapeFloats: Math.max(...layers.map(({ tapeFloats }) => tapeFloats)),
    build(parameters) {
      const built = layers.map((layer) => layer.build(parameters));
      return (tape, embedded, pass, onLayer) =>
        built.reduce((input, layer, index) => {
          const output = tape.block(input, (inner, x) => layer(inner, x, pass));
          onLayer?.(index, output);
          return output;
        }, embedded);
    },
  });
}

/** The same model, whose file may have `other` where a tensor's name has `usual`. */
export function alsoNamed(architecture: Architecture, usual: string, other: string): Architecture {
  const tensors = architecture.parameters.flatMap(({ parts }) => parts.map(({ tensor }) => tensor));
  const pairs = tensors
    .filter((tensor) => tensor.includes(usual))
    .map((tensor) => [tensor.replace(usual, other), tensor]);
  return { ...architecture, aliases: { ...Object.fromEntries(pairs), ...architecture.aliases } };
}
