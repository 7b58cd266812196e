/** A draft head on disk: config.json and model.safetensors, with EAGLE-3's names. It lies in its model's `draft/`. */
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '@temperkit/core';
import { type DraftVocabulary, fromEagleMaps, toEagleMaps } from '@temperkit/spec-decode';
import type { Architecture, ParameterSpec } from '../models/architecture.ts';
import { readJson } from '../parse.ts';
import { writeJson, writeModelFiles } from '../storage/model-files.ts';
import { CONFIG_FILE, WEIGHTS_FILE } from '../storage/model-folder.ts';
import { listTensorsWithIntegers, type NewTensor, readValues } from '../weights/safetensors.ts';
import { TensorSet } from '../weights/tensor-set.ts';
import { type DraftConfig, draftConfigJson, parseDraftConfig, type TargetIdentity } from './config.ts';
import { draftParameters } from './head.ts';

export const DRAFT_FOLDER = 'draft';

export interface DraftFolder {
  directory: string;
  config: DraftConfig;
  vocabulary: DraftVocabulary;
  parameters: ParameterSpec[];
  tensors: TensorSet;
}

/** What keeps a head from fitting this model, the plainest cause first. */
function misfitOf(
  config: DraftConfig,
  architecture: Architecture,
  { fingerprint }: TargetIdentity,
): string | undefined {
  const { vocabularySize, residualFloats, layers, nextToken } = architecture;
  if (config.targetVocabularySize !== vocabularySize) {
    return `has a vocabulary of ${vocabularySize} tokens, not ${config.targetVocabularySize}`;
  }
  if (config.hidden !== residualFloats) return `has a hidden size of ${residualFloats}, not ${config.hidden}`;
  if (config.featureLayers.some((layer) => layer >= layers)) return `has only ${layers} layers`;
  if (!config.layer && !nextToken) return 'has no multi-token prediction layer';
  return config.target.fingerprint === fingerprint ? undefined : 'has other weights';
}

function readVocabulary(tensors: TensorSet, config: DraftConfig): DraftVocabulary {
  const read = (name: string, size: number): Float32Array => {
    tensors.check({ name, role: 'bias', columns: 1, parts: [{ tensor: name, rows: size }] });
    return readValues(tensors.get(name));
  };
  const maps = { d2t: read('d2t', config.vocabularySize), t2d: read('t2d', config.targetVocabularySize) };
  try {
    return fromEagleMaps(maps);
  } catch (cause) {
    throw new InputError(`${tensors.get('d2t').file}: ${messageOf(cause)}`, { cause });
  }
}

/** Throws unless the folder holds a whole head that was made for this target. */
export function readDraft(directory: string, architecture: Architecture, target: TargetIdentity): DraftFolder {
  const configFile = join(directory, CONFIG_FILE);
  const config = parseDraftConfig(readJson(configFile), configFile);
  const misfit = misfitOf(config, architecture, target);
  if (misfit) {
    throw new InputError(
      `The draft in ${directory} was made for ${config.target.name}, but ${target.name} ${misfit}. ` +
        'Train a draft for this model, or do without: pass --no-draft (draft: false), or remove that folder.',
    );
  }
  const file = join(directory, WEIGHTS_FILE);
  const tensors = new TensorSet(listTensorsWithIntegers(file), file);
  const parameters = draftParameters(config, architecture);
  for (const spec of parameters) tensors.check(spec);
  return { directory, config, vocabulary: readVocabulary(tensors, config), parameters, tensors };
}

/** The draft that lies beside a model, if there is one. */
export function draftBeside(model: string): string | undefined {
  const directory = join(model, DRAFT_FOLDER);
  return existsSync(join(directory, CONFIG_FILE)) ? directory : undefined;
}

export function writeDraft(
  directory: string,
  config: DraftConfig,
  vocabulary: DraftVocabulary,
  tensors: readonly NewTensor[],
): void {
  const { d2t, t2d } = toEagleMaps(vocabulary);
  writeModelFiles(directory, draftConfigJson(config), [
    ...tensors,
    { name: 'd2t', dtype: 'I64', shape: [d2t.length], pieces: () => [Float32Array.from(d2t, Number)] },
    { name: 't2d', dtype: 'BOOL', shape: [t2d.length], pieces: () => [Float32Array.from(t2d)] },
  ]);
}

/** Puts a head beside an export of its target, whose files have another fingerprint. */
export function copyDraft({ directory, config }: DraftFolder, model: string, target: TargetIdentity): void {
  const destination = join(model, DRAFT_FOLDER);
  const json = { ...Object(readJson(join(directory, CONFIG_FILE))), ...draftConfigJson({ ...config, target }) };
  mkdirSync(destination);
  writeJson(join(destination, CONFIG_FILE), json);
  copyFileSync(join(directory, WEIGHTS_FILE), join(destination, WEIGHTS_FILE));
}
