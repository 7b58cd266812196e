import { cp, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { InputError, type Learner, type OpenOptions, type Row, type Runtime } from '@temperkit/core';
import { digest } from '@temperkit/core/node';
import { accumulateRow, applyGradient, emptyTable, type Table, tableSampler } from './table-model.ts';

export const TABLE_FILE = 'table.bin';

export interface TableRuntime extends Runtime {
  /** The most models that were open at once, and how many still are. */
  readonly peak: { trainable: number; frozen: number };
  readonly stillOpen: { trainable: number; frozen: number };
}

/** Lets a test watch a run, or break it. */
export interface Hooks {
  onOpen?(options: OpenOptions): void;
  onSample?(prompt: readonly number[]): void;
  onScore?(tokens: readonly number[], temperature: number | undefined): void;
  /** May give other rows to train on. */
  onRows?(rows: readonly Row[]): readonly Row[] | undefined;
  /** Called with a checkpoint half written. */
  onSave?(directory: string): void;
}

async function load({ base, checkpoint }: OpenOptions): Promise<Table> {
  const { vocabularySize } = JSON.parse(await readFile(join(base, 'config.json'), 'utf8'));
  const bytes = await readFile(join(checkpoint?.location ?? base, TABLE_FILE)).catch((error: unknown) => {
    if (checkpoint) throw error;
  });
  return { ...emptyTable(vocabularySize), ...(bytes && deserialize(bytes)) };
}

function learnerOf(table: Table, hooks: Hooks): Learner {
  const gradient = new Float64Array(table.weights.length);
  let pending = 0;
  return {
    async accumulate(rows) {
      return (hooks.onRows?.(rows) ?? rows).map((row) => {
        const logprobs = accumulateRow(table, row, gradient);
        pending += logprobs.length;
        return { logprobs };
      });
    },
    async step(options = {}) {
      const tokens = pending;
      pending = 0;
      const gradNorm = applyGradient(table, gradient, tokens, options);
      return {
        version: table.version,
        tokens,
        gradNorm,
        skipped: Number.isFinite(gradNorm) ? undefined : 'non-finite',
      };
    },
    async save({ directory = '', optimizer = true } = {}) {
      if (pending > 0) throw new Error('saved in the middle of a step');
      const { weights, version } = table;
      await mkdir(`${directory}.partial`);
      hooks.onSave?.(directory);
      await writeFile(join(`${directory}.partial`, TABLE_FILE), serialize(optimizer ? table : { weights, version }));
      await rename(`${directory}.partial`, directory);
      return { location: directory, version };
    },
  };
}

/** A `Runtime` over table models. A base model is a folder with a tokenizer and a `config.json`. */
export function createTableRuntime(hooks: Hooks = {}): TableRuntime {
  const peak = { trainable: 0, frozen: 0 };
  const stillOpen = { trainable: 0, frozen: 0 };
  return {
    name: 'table',
    peak,
    stillOpen,
    async describe(base) {
      const config = JSON.parse(await readFile(join(base, 'config.json'), 'utf8'));
      return { directory: base, architecture: 'table', parameters: 1000, fingerprint: digest([config]), ...config };
    },
    async open(options) {
      hooks.onOpen?.(options);
      const table = await load(options);
      if (options.resetOptimizer) table.moments = emptyTable(table.vocabularySize).moments;
      const kind = options.train ? 'trainable' : 'frozen';
      peak[kind] = Math.max(peak[kind], ++stillOpen[kind]);
      const { sample, score, likeliest } = tableSampler(table);
      return {
        likeliest,
        get version() {
          return table.version;
        },
        learner: options.train && learnerOf(table, hooks),
        sample(request) {
          hooks.onSample?.(Array.from(request.prompt));
          return sample(request);
        },
        score(request) {
          hooks.onScore?.(Array.from(request.tokens), request.temperature);
          return score(request);
        },
        close: async () => void stillOpen[kind]--,
      };
    },
    async verify(options) {
      await load(options).catch(() => Promise.reject(new InputError(`${TABLE_FILE} is missing or cut short.`)));
    },
    async export({ directory, ...options }) {
      await cp(options.base, directory, { recursive: true });
      await writeFile(join(directory, TABLE_FILE), serialize({ weights: (await load(options)).weights }));
    },
    estimate: async ({ train }) => ({
      memoryBytes: train ? 3e9 : 1.5e9,
      weightBytes: train ? 2e9 : 1e9,
      checkpointBytes: 3e6,
      trainRate: 100,
      scoreRate: 1000,
      sampleRate: 50,
    }),
    close: async () => {},
  };
}
