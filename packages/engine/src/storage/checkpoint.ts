/**
 * A checkpoint is a folder: checkpoint.json, and one safetensors file for each slot of the trainable weights.
 * The manifest has each file's hash, so a damaged checkpoint is named before it is trained on.
 */
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, OPTIMIZERS, QUANTIZE_FORMATS } from '@temperkit/core';
import { z } from 'zod';
import { keepsSlot } from '../learning/optimizer.ts';
import type { Slot } from '../ops/ops.ts';
import { parseAs, readJson } from '../parse.ts';
import { qatSchema } from '../weights/qat.ts';
import { listTensors, writeTensors } from '../weights/safetensors.ts';
import { TensorSet } from '../weights/tensor-set.ts';
import { sourceOf, tensorsOf } from '../weights/transfer.ts';
import type { LoadedParameter } from '../weights/weight-set.ts';
import { writeDirectory } from './atomic-directory.ts';
import { sha256OfFile } from './file-hash.ts';
import type { ModelFolder } from './model-folder.ts';

const FORMAT_VERSION = 1;
const MANIFEST_FILE = 'checkpoint.json';
const FILES: Record<Slot, string> = {
  master: 'weights.safetensors',
  mean: 'adam-mean.safetensors',
  variance: 'adam-variance.safetensors',
};

const manifestSchema = z.object({
  formatVersion: z.literal(
    FORMAT_VERSION,
    `this release reads version ${FORMAT_VERSION}; a later one may have written it`,
  ),
  /** The fingerprint of the base model. */
  base: z.string(),
  version: z.int().nonnegative(),
  /** Null when the checkpoint holds all weights. */
  lora: z.object({ rank: z.int().positive(), alpha: z.number().positive() }).nullable(),
  /** Absent when it was trained without MXFP4. */
  qat: qatSchema.optional(),
  /** What the base under its adapters was quantised to. */
  quantize: z.enum(QUANTIZE_FORMATS).optional(),
  /** Null when it holds no optimiser state. */
  optimizerSteps: z.int().nonnegative().nullable(),
  /** Whose state that is. */
  optimizer: z.enum(OPTIMIZERS),
  files: z.record(z.string(), z.object({ bytes: z.int(), sha256: z.string() })),
});

type Manifest = z.infer<typeof manifestSchema>;
export type CheckpointState = Omit<Manifest, 'formatVersion' | 'files'>;

const slotsOf = ({ optimizerSteps }: CheckpointState): Slot[] =>
  optimizerSteps === null ? ['master'] : ['master', 'mean', 'variance'];

export function writeCheckpoint(
  directory: string,
  state: CheckpointState,
  parameters: readonly LoadedParameter[],
  addFiles?: (staging: string) => void,
): void {
  writeDirectory(directory, (staging) => {
    const manifest: Manifest = { formatVersion: FORMAT_VERSION, ...state, files: {} };
    for (const slot of slotsOf(state)) {
      const file = join(staging, FILES[slot]);
      const kept = parameters.filter(({ spec }) => keepsSlot(spec, slot, state.optimizer));
      const tensors = kept.flatMap(({ spec, weight }) => tensorsOf(spec, 'f32', sourceOf(weight, slot)));
      writeTensors(file, tensors);
      manifest.files[FILES[slot]] = { bytes: statSync(file).size, sha256: sha256OfFile(file) };
    }
    writeFileSync(join(staging, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
    addFiles?.(staging);
  });
}

export class Checkpoint {
  readonly directory: string;
  readonly manifest: Manifest;

  /** Throws unless the checkpoint was trained from `base`. */
  constructor(directory: string, base: ModelFolder) {
    const file = join(directory, MANIFEST_FILE);
    this.directory = directory;
    this.manifest = parseAs(manifestSchema, readJson(file), file);
    if (this.manifest.base !== base.fingerprint) {
      throw new InputError(`${directory} was trained from another base model than the one now in ${base.directory}.`);
    }
  }

  get weightsHash(): string {
    return this.manifest.files[FILES.master]?.sha256 ?? '';
  }

  /** One slot's tensors, from a file that is checked against the manifest. */
  tensors(slot: Slot): TensorSet {
    const file = join(this.directory, FILES[slot]);
    const expected = this.manifest.files[FILES[slot]];
    if (!expected) throw new InputError(`${join(this.directory, MANIFEST_FILE)}: files does not list ${FILES[slot]}.`);
    if (!existsSync(file)) throw new InputError(`${file}: this file of the checkpoint is missing.`);
    const bytes = statSync(file).size;
    if (bytes !== expected.bytes) {
      throw new InputError(`${file} is damaged: it has ${bytes} bytes, and was saved with ${expected.bytes}.`);
    }
    if (sha256OfFile(file) !== expected.sha256) {
      throw new InputError(`${file} is damaged: its contents have changed since it was saved.`);
    }
    return new TensorSet(listTensors(file), file);
  }

  verify(): void {
    for (const slot of slotsOf(this.manifest)) this.tensors(slot);
  }
}
