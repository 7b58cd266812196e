/** Which files of a folder are the model. Only known names go, so that nothing else that lies there can leak. */
import { open, readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, InputError, QUANTIZATION_REPORT, tryParseJson } from '@temperkit/core';
import { z } from 'zod';
import { BASE_CARD, isLicenseFile, MODEL_CARD } from '../client/license-files.ts';

/** What holds the weights in each format. */
const WEIGHTS = {
  safetensors: /^model(?:-\d+-of-\d+)?\.safetensors$/,
  peft: /^adapter_model\.safetensors$/,
  gguf: /^\w[\w.-]*\.gguf$/,
  onnx: /^onnx\/\w[\w.-]*\.onnx(?:[._]data(?:_\d+)?)?$/,
};
export type Format = keyof typeof WEIGHTS;

const SHARD_INDEX = 'model.safetensors.index.json';

/** A loader reads each of these if it is there, so one that an earlier model left would change a later one. */
const READ_IF_PRESENT = [
  SHARD_INDEX,
  ...[
    'generation_config.json',
    'chat_template.jinja',
    'chat_template.json',
    'added_tokens.json',
    'special_tokens_map.json',
  ],
  ...['draft/config.json', 'draft/model.safetensors', QUANTIZATION_REPORT, 'quantized-base.json'],
];
const COMPANIONS = new Set([
  ...READ_IF_PRESENT,
  ...['config.json', 'adapter_config.json', 'Modelfile', MODEL_CARD, BASE_CARD],
  ...['tokenizer.json', 'tokenizer_config.json', 'tokenizer.model', 'vocab.json', 'merges.txt'],
  ...['processor_config.json', 'preprocessor_config.json', 'video_preprocessor_config.json'],
]);
const FOLDERS = ['onnx', 'draft'];
const CONFIGS = { safetensors: 'config.json', peft: 'adapter_config.json', onnx: 'config.json', gguf: undefined };

export interface ModelFiles {
  formats: Format[];
  files: { path: string; size: number }[];
  /** Everything else in the folder. */
  leftOut: string[];
}

export const formatsIn = (paths: readonly string[]): Format[] =>
  (Object.keys(WEIGHTS) as Format[]).filter((format) => paths.some((path) => WEIGHTS[format].test(path)));

/** The files of an earlier model in a repository that a loader would mix with this one. */
export function replacedIn(repo: string, remote: readonly string[], { formats, files }: ModelFiles): string[] {
  // A GGUF file holds its own config and tokenizer. The other formats each have theirs, under the same names.
  const own = formats.filter((format) => CONFIGS[format]);
  if (own.length === 0) return [];
  const other = formatsIn(remote).find((format) => CONFIGS[format] && !formats.includes(format));
  if (other) {
    throw new InputError(
      `${repo} holds a model as ${other}, which cannot share its config and tokenizer with one as ${own[0]}. Name another repository.`,
    );
  }
  const isStale = (path: string) => READ_IF_PRESENT.includes(path) || own.some((format) => WEIGHTS[format].test(path));
  return remote.filter((path) => isStale(path) && !files.some((file) => file.path === path));
}

const tensorsSchema = z.record(z.string(), z.object({ data_offsets: z.array(z.number()).optional() }));
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });
const MOST_HEADER_BYTES = 100e6;

async function isWholeSafetensors(file: string, size: number): Promise<boolean> {
  const handle = await open(file);
  try {
    const read = async (length: number) => (await handle.read({ buffer: Buffer.alloc(length) })).buffer;
    const length = Number((await read(8)).readBigUInt64LE());
    if (length > Math.min(size, MOST_HEADER_BYTES)) return false;
    const tensors = tryParseJson(String(await read(length)), tensorsSchema);
    const end = Object.values(tensors ?? {}).reduce((last, { data_offsets: at }) => Math.max(last, at?.[1] ?? 0), 0);
    return tensors !== undefined && 8 + length + end === size;
  } finally {
    await handle.close();
  }
}

async function requireWhole(directory: string, { formats, files }: ModelFiles): Promise<void> {
  const paths = files.map(({ path }) => path);
  const refuse = (path: string, problem: string): never => {
    throw new InputError(`${join(directory, path)} ${problem}. Export or copy the model again.`);
  };
  const needed = formats.flatMap((format) => CONFIGS[format] ?? []);
  if (paths.some((path) => /^model-.*\.safetensors$/.test(path))) needed.push(SHARD_INDEX);
  if (paths.includes(SHARD_INDEX)) {
    const index = tryParseJson(await readFile(join(directory, SHARD_INDEX), 'utf8'), indexSchema);
    needed.push(...new Set(Object.values(index?.weight_map ?? refuse(SHARD_INDEX, 'is damaged'))));
  }
  for (const path of needed) if (!paths.includes(path)) refuse(path, 'is missing');
  for (const { path, size } of files.filter((file) => file.path.endsWith('.safetensors'))) {
    if (!(await isWholeSafetensors(join(directory, path), size))) refuse(path, 'is cut short or damaged');
  }
}

/** The files of an export that `pushModel` uploads. Throws unless they are a whole model. */
export async function modelFiles(directory: string): Promise<ModelFiles> {
  const names = await readdir(directory).catch((error: unknown) => {
    if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) throw error;
    throw new InputError(`${directory} is not a folder. Name a run, or the folder of an export.`);
  });
  const [files, leftOut]: [ModelFiles['files'], string[]] = [[], []];
  const visit = async (path: string): Promise<void> => {
    const found = await stat(join(directory, path)).catch(() => undefined);
    const isKnown = COMPANIONS.has(path) || isLicenseFile(path) || formatsIn([path]).length > 0;
    if (found?.isDirectory() && FOLDERS.includes(path)) {
      for (const name of (await readdir(join(directory, path))).sort()) await visit(`${path}/${name}`);
    } else if (found?.isFile() && isKnown) files.push({ path, size: found.size });
    else leftOut.push(path);
  };
  for (const name of names.sort()) await visit(name);
  const model = { formats: formatsIn(files.map(({ path }) => path)), files, leftOut };
  if (model.formats.length === 0) {
    throw new InputError(
      `${directory} holds no model: it has no model.safetensors, adapter_model.safetensors, .gguf file or onnx/ folder. ` +
        'Name a run, or the folder of an export.',
    );
  }
  await requireWhole(directory, model);
  return model;
}
