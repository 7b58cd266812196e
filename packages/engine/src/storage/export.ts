import { copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ParameterSpec } from '../models/architecture.ts';
import type { Precision } from '../ops/ops.ts';
import { roundToBf16 } from '../weights/dtypes.ts';
import { adapterSpecs, merged } from '../weights/lora.ts';
import { type NewTensor, writeTensors } from '../weights/safetensors.ts';
import { type RowSource, tensorsOf } from '../weights/transfer.ts';
import { writeDirectory } from './atomic-directory.ts';
import type { Checkpoint } from './checkpoint.ts';
import { CONFIG_FILE, type ModelFolder, WEIGHTS_FILE } from './model-folder.ts';

/** What travels with the weights, where the base has it. */
const COMPANIONS = [
  'tokenizer.json',
  'tokenizer_config.json',
  'tokenizer.model',
  'special_tokens_map.json',
  'added_tokens.json',
  'vocab.json',
  'merges.txt',
  'chat_template.jinja',
  'chat_template.json',
  'generation_config.json',
  'LICENSE',
];

export function copyCompanions(base: ModelFolder, directory: string): void {
  for (const name of COMPANIONS) {
    if (existsSync(join(base.directory, name))) copyFileSync(join(base.directory, name), join(directory, name));
  }
}

/** Writes config.json and the weights. transformers loads a model in the dtype that the config names. */
export function writeModelFiles(directory: string, config: Record<string, unknown>, tensors: NewTensor[]): void {
  const dtype = tensors.every(({ shape, dtype }) => shape.length < 2 || dtype === 'BF16') ? 'bfloat16' : 'float32';
  const labelled = { ...config, torch_dtype: dtype, ...('dtype' in config && { dtype }) };
  writeFileSync(join(directory, CONFIG_FILE), `${JSON.stringify(labelled, null, 2)}\n`);
  writeTensors(join(directory, WEIGHTS_FILE), tensors);
}

/** Writes the values that the sampler reads as a Hugging Face folder. It streams from file to file, with no device. */
export function exportModel(directory: string, base: ModelFolder, checkpoint?: Checkpoint, dtype?: Precision): void {
  const trained = checkpoint?.tensors('master');
  const lora = checkpoint?.manifest.lora;
  const served = (spec: ParameterSpec): RowSource => {
    const fromBase: RowSource = (first, count) => base.tensors.read(spec, first, count);
    if (!trained) return fromBase;
    if (lora) {
      if (spec.role !== 'projection') return fromBase;
      const { down, up } = adapterSpecs(spec, lora.rank);
      return merged(spec, fromBase, trained.read(down), trained.read(up), lora);
    }
    const rounds = base.tensors.precisionOf(spec) === 'bf16';
    return (first, count) =>
      rounds ? roundToBf16(trained.read(spec, first, count)) : trained.read(spec, first, count);
  };
  // In bf16, most of a merged adapter's small changes would be rounded away.
  const precisionOf = (spec: ParameterSpec): Precision => dtype ?? (lora ? 'f32' : base.tensors.precisionOf(spec));

  writeDirectory(directory, (staging) => {
    const tensors = base.architecture.parameters.flatMap((spec) => tensorsOf(spec, precisionOf(spec), served(spec)));
    writeModelFiles(staging, base.config, tensors);
    copyCompanions(base, staging);
  });
}
