/** Writes the files of a Hugging Face folder. */
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROCESSOR_FILES } from '../models/kit/wrapper.ts';
import { textConfigOf, withTextSettings } from '../models/registry.ts';
import { bytesOf, type NewTensor, writeTensors } from '../weights/safetensors.ts';
import { copyLicense } from './license-files.ts';
import { CONFIG_FILE, INDEX_FILE, type ModelFolder, WEIGHTS_FILE } from './model-folder.ts';

export const SHARD_BYTES = 5e9;

/** What travels with the weights, where the base has it. */
export const COMPANIONS = [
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
  ...PROCESSOR_FILES,
];

/** A key, and its number or its list of numbers. */
const NUMBERS = /"(\w+)"\s*:\s*(-?\d[\d.eE+-]*|\[[\s\d.,eE+-]*)/g;

/** JavaScript writes 1.0 as 1, which transformers refuses for a float. This spells such keys as the base does. */
function respellFloats(baseConfig: string, config: string): void {
  const entries = [...readFileSync(baseConfig, 'utf8').matchAll(NUMBERS)];
  const keys = new Set(entries.filter(([, , numbers = '']) => /[.eE]/.test(numbers)).map(([, key]) => key));
  const respelt = (entry: string, key: string): string =>
    keys.has(key) ? entry.replace(/ -?\d+(?=,?$)/gm, '$&.0') : entry;
  writeFileSync(config, readFileSync(config, 'utf8').replace(NUMBERS, respelt));
}

/** Completes a folder whose config and weights were made from the base's. */
export function copyCompanions(base: ModelFolder, directory: string): void {
  respellFloats(join(base.directory, CONFIG_FILE), join(directory, CONFIG_FILE));
  copyTokenizerAndLicense(base, directory);
}

export function copyTokenizerAndLicense(base: ModelFolder, directory: string): void {
  for (const name of COMPANIONS) {
    if (existsSync(join(base.directory, name))) copyFileSync(join(base.directory, name), join(directory, name));
  }
  copyLicense(base.directory, directory);
}

export function writeJson(file: string, value: unknown): void {
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
}

const totalBytes = (tensors: readonly NewTensor[]): number => tensors.reduce((sum, tensor) => sum + bytesOf(tensor), 0);

/** A shard is larger than `limit` only if one tensor is. Scales stay with their codes, where other readers look. */
function shardsOf(tensors: readonly NewTensor[], limit: number): NewTensor[][] {
  const shards: NewTensor[][] = [];
  let room = 0;
  for (const [index, tensor] of tensors.entries()) {
    if (tensors[index - 1]?.keepsNext) continue;
    const group = tensors.slice(index, index + (tensor.keepsNext ? 2 : 1));
    if (shards.length === 0 || totalBytes(group) > room) {
      shards.push([]);
      room = limit;
    }
    shards.at(-1)?.push(...group);
    room -= totalBytes(group);
  }
  return shards;
}

/** Writes config.json and the weights, one file after another. transformers loads in the dtype that the config names. */
export function writeModelFiles(
  directory: string,
  config: Record<string, unknown>,
  tensors: NewTensor[],
  shardBytes = Number.POSITIVE_INFINITY,
): void {
  const matrices = tensors.filter(({ shape }) => shape.length === 2 && shape[0] !== 1);
  const dtype = matrices.some((tensor) => tensor.dtype === 'F32') ? 'float32' : 'bfloat16';
  const labelOf = (section: object): Record<string, unknown> => ({
    torch_dtype: dtype,
    ...('dtype' in section && { dtype }),
  });
  const labelled = withTextSettings({ ...config, ...labelOf(config) }, labelOf(textConfigOf(config)));
  writeJson(join(directory, CONFIG_FILE), labelled);
  const shards = shardsOf(tensors, shardBytes);
  if (shards.length === 1) {
    writeTensors(join(directory, WEIGHTS_FILE), tensors);
    return;
  }
  const padded = (count: number): string => String(count).padStart(5, '0');
  const files: Record<string, string> = {};
  for (const [index, shard] of shards.entries()) {
    const file = `model-${padded(index + 1)}-of-${padded(shards.length)}.safetensors`;
    writeTensors(join(directory, file), shard);
    for (const { name } of shard) files[name] = file;
  }
  writeJson(join(directory, INDEX_FILE), { metadata: { total_size: totalBytes(tensors) }, weight_map: files });
}
