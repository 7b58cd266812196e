/** How a model's folder says that its images are prepared. Idefics3's way, which SmolVLM has, is the one that is known. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, parseInput, tryParseJson } from '@temperkit/core';
import { z } from 'zod';

export interface ImageProcessor {
  /** An image is first scaled, up or down, until its longer side has this many pixels. */
  longestEdge: number;
  /** The side of a tile, in pixels. */
  tileSize: number;
  tokensPerTile: number;
  /** For each channel, the model reads (value × scale − mean) / deviation. */
  scale: number;
  mean: readonly number[];
  deviation: readonly number[];
}

const edge = (usual: number) => z.object({ longest_edge: z.int().min(1).max(4096) }).default({ longest_edge: usual });
const channels = z.array(z.number()).length(3).default([0.5, 0.5, 0.5]);
const on = z.literal(true, 'only true is supported').optional();
const settingsSchema = z.object({
  size: edge(1456),
  max_image_size: edge(364),
  resample: z.literal(1, 'only 1, Lanczos, is supported').optional(),
  rescale_factor: z.number().default(1 / 255),
  image_mean: channels,
  image_std: channels,
  do_resize: on,
  do_rescale: on,
  do_normalize: on,
});
const processorSchema = z.object({
  image_seq_len: z.int().min(1).default(169),
  image_processor: z.unknown().optional(),
});

/** `undefined` for a model that reads no images here. Defaults are transformers'. */
export function readImageProcessor(directory: string): ImageProcessor | undefined {
  const read = (name: string): unknown =>
    existsSync(join(directory, name)) ? (tryParseJson(readFileSync(join(directory, name), 'utf8')) ?? null) : undefined;
  if (Object(read('config.json')).model_type !== 'idefics3') return undefined;
  const [whole = {}, own] = [read('processor_config.json'), read('preprocessor_config.json')];
  const processor = parseInput(processorSchema, whole, join(directory, 'processor_config.json'));
  // transformers 5 saves the one inside the other, and reads that first.
  const given = processor.image_processor ?? own;
  if (given === undefined) {
    throw new InputError(`${directory}: no preprocessor_config.json. Copy it from the model that this one came from.`);
  }
  const file = processor.image_processor ? 'processor_config.json' : 'preprocessor_config.json';
  const settings = parseInput(settingsSchema, given, join(directory, file));
  return {
    longestEdge: settings.size.longest_edge,
    tileSize: settings.max_image_size.longest_edge,
    tokensPerTile: processor.image_seq_len,
    scale: settings.rescale_factor,
    mean: settings.image_mean,
    deviation: settings.image_std,
  };
}
