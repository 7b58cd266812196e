import { z } from 'zod';
import type { DownloadProgress } from './hub/resolve.ts';
import { BACKENDS, type Backend } from './ops/backend-names.ts';
import { parseAs } from './parse.ts';

export interface RuntimeOptions {
  /** Default `native`. The others run the reference operations, without bit equality. */
  backend?: Backend;
  /** For `native`. Default: one for each processor, up to 16. Results do not depend on it. */
  threads?: number;
  /** The activations that a micro-batch may hold. Default 1 GiB. */
  activationBytes?: number;
  /** The attention caches of each open model. Default 1 GiB. */
  cacheBytes?: number;
  onDownload?: (progress: DownloadProgress) => void;
}

const settingsSchema = z.strictObject({
  backend: z.enum(BACKENDS).default('native'),
  threads: z.int().min(1).max(1024).optional(),
  activationBytes: z
    .number()
    .positive()
    .default(2 ** 30),
  cacheBytes: z
    .number()
    .positive()
    .default(2 ** 30),
});

/** The options that are plain data, with their defaults. */
export type Settings = z.output<typeof settingsSchema>;

export function settingsOf({ onDownload: _, ...options }: RuntimeOptions): Settings {
  return parseAs(settingsSchema, options, 'createRuntime');
}
