import { tmpdir } from 'node:os';
import { z } from 'zod';
import type { DownloadProgress } from './hub/resolve.ts';
import { BACKENDS, type Backend, DEVICES, type DeviceChoice, MATMULS, type Matmul } from './ops/backend-names.ts';
import { parseAs } from './parse.ts';

export interface RuntimeOptions {
  /**
   * Default `native`, or with a warning `wasm` if the addon does not load. All but `native` run the reference
   * operations, without bit equality.
   */
  backend?: Backend;
  /** For `native`. Default `cpu`. `auto` takes a GPU if there is one. */
  device?: DeviceChoice;
  /** For `native`. Default: one for each processor, up to 16. Results do not depend on it. */
  threads?: number;
  /**
   * For `native`. By default forward products are in f32, and on x86 the backward products of a bf16 model are in
   * 16 bits. `f32` keeps those in f32 too. With `int16`, an x86 processor multiplies by a frozen base in 16-bit
   * integers both ways, which is faster and rounds less than bf16 would. A GPU multiplies in bf16, and refuses `f32`.
   */
  matmul?: Matmul;
  /** For `native` on a CPU: the bits of each of AdamW's moments, for large bf16 matrices. Default 8. */
  optimizerBits?: 8 | 32;
  /** The bytes to stay within, from which the next three follow. Default: half of what a model leaves of the machine's. */
  memory?: number;
  /** The activations that a micro-batch may hold. A prefix that several share may hold as much again. */
  activationBytes?: number;
  /** The attention caches of each open model. */
  cacheBytes?: number;
  /** For each open model, the idle caches that are written back from the device. Default: a quarter of `cacheBytes`, and none from a GPU. */
  hostCacheBytes?: number;
  /** For each open model, those that are written on from host memory to disk. Default 0. */
  diskCacheBytes?: number;
  /** The vision tower's output for the images that were read last. Default: a sixteenth of the machine's memory. */
  imageCacheBytes?: number;
  /** On which disk. No file is ever listed there. Default: the system's temporary folder. */
  cacheDirectory?: string;
  onDownload?: (progress: DownloadProgress) => void;
}

const settingsSchema = z.strictObject({
  backend: z.enum(BACKENDS).optional(),
  device: z.enum(DEVICES).optional(),
  threads: z.int().min(1).max(1024).optional(),
  matmul: z.enum(MATMULS).optional(),
  optimizerBits: z.literal([8, 32]).optional(),
  memory: z.number().positive().optional(),
  activationBytes: z.number().positive().optional(),
  cacheBytes: z.number().positive().optional(),
  hostCacheBytes: z.number().nonnegative().optional(),
  diskCacheBytes: z.number().nonnegative().default(0),
  imageCacheBytes: z.number().nonnegative().optional(),
  cacheDirectory: z.string().min(1).default(tmpdir),
});

/** The options that are plain data, with their defaults. */
export type Settings = z.output<typeof settingsSchema>;

export const settingsOf = ({ onDownload: _, ...options }: RuntimeOptions): Settings =>
  parseAs(settingsSchema, options, 'createRuntime');
