import { createHash } from 'node:crypto';
import { at, InputError } from '@temperkit/core';
import { type ImageProcessor, type Pixels, readImageProcessor, tilesOf } from '@temperkit/images';
import type { VisionSpec } from '../models/architecture.ts';
import type { Ops } from '../ops/ops.ts';
import type { ModelFolder } from '../storage/model-folder.ts';
import { parametersOf, WeightSet } from '../weights/weight-set.ts';

/** Turns an image into the embeddings of its tokens: for each tile, a row for each token. */
export type Tower = (pixels: Pixels, split: boolean) => Float32Array[];

export function processorOf({ directory }: ModelFolder, { tileSize, tokensPerTile }: VisionSpec): ImageProcessor {
  const processor = readImageProcessor(directory);
  if (processor?.tileSize === tileSize && processor.tokensPerTile === tokensPerTile) return processor;
  throw new InputError(
    `${directory}: the model reads tiles of ${tileSize} pixels as ${tokensPerTile} tokens, but its processor's ` +
      `max_image_size is ${processor?.tileSize} and its image_seq_len ${processor?.tokensPerTile}. Correct them.`,
  );
}

/** Equal for two folders whose towers give the same, as a model and its fine-tunings do. */
export function towerFingerprint(folder: ModelFolder, vision: VisionSpec): string {
  const { vision_config, scale_factor } = folder.config;
  const { num_attention_heads, layer_norm_eps } = Object(vision_config);
  const settings = [processorOf(folder, vision), folder.architecture.vocabularySize, vision.token, scale_factor];
  const hash = createHash('sha256').update(JSON.stringify([...settings, num_attention_heads, layer_norm_eps]));
  for (const spec of vision.parameters) hash.update(folder.tensors.read(spec));
  return hash.digest('hex');
}

/** A row for each patch, with its values by channel, then by row, as the tower's first convolution has its weights. */
function patchesOf({ data, width }: Pixels, side: number, { scale, mean, deviation }: ImageProcessor): Float32Array {
  const values = new Float32Array(data.length);
  const levels = [0, 1, 2].map((channel) =>
    new Float32Array(256).map((_, level) => (level * scale - at(mean, channel)) / at(deviation, channel)),
  );
  let next = 0;
  for (let patch = 0; patch < (width / side) ** 2; patch++) {
    const [left, top] = [(patch * side) % width, Math.floor((patch * side) / width) * side];
    for (const [channel, level] of levels.entries()) {
      for (let y = top; y < top + side; y++) {
        for (let x = left; x < left + side; x++) values[next++] = level[data[3 * (y * width + x) + channel] ?? 0] ?? 0;
      }
    }
  }
  return values;
}

/** Its weights stay on the device until that is closed. */
export function loadTower(ops: Ops, folder: ModelFolder, vision: VisionSpec): Tower {
  const processor = processorOf(folder, vision);
  const { tensors } = folder;
  const sources = vision.parameters.map((spec) => ({
    spec,
    precision: tensors.precisionOf(spec),
    roundable: spec.role === 'projection',
    rows: (first: number, count: number) => tensors.read(spec, first, count),
  }));
  const encode = vision.build(ops, parametersOf([new WeightSet(ops, sources, false)]));
  return (pixels, split) =>
    tilesOf(pixels, processor, { split }).map((tile) => encode(patchesOf(tile, vision.patchSize, processor)));
}
