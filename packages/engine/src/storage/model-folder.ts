import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '@temperkit/core';
import { parseQuantizationConfig, type QuantizationSettings } from '@temperkit/qat-mxfp4';
import { z } from 'zod';
import type { Architecture } from '../models/architecture.ts';
import { architectureOf, textConfigOf, withTextSettings } from '../models/registry.ts';
import { parseAs, readJson } from '../parse.ts';
import { splitFusedExperts } from '../weights/fused-experts.ts';
import {
  listTensors,
  type NewTensor,
  placeOf,
  readValues,
  type StoredTensor,
  valuesIn,
} from '../weights/safetensors.ts';
import { rowPieces, TensorSet } from '../weights/tensor-set.ts';
import { sha256OfFile } from './file-hash.ts';

export const CONFIG_FILE = 'config.json';
export const WEIGHTS_FILE = 'model.safetensors';
export const INDEX_FILE = 'model.safetensors.index.json';

const shardName = z.string().refine((name) => name === basename(name), 'a shard must lie beside its index');
const indexSchema = z.object({ weight_map: z.record(z.string(), shardName) });

function weightFiles(directory: string): string[] {
  if (existsSync(join(directory, WEIGHTS_FILE))) return [join(directory, WEIGHTS_FILE)];
  const index = join(directory, INDEX_FILE);
  if (existsSync(index)) {
    const shards = new Set(Object.values(parseAs(indexSchema, readJson(index), index).weight_map));
    return [...shards].sort().map((shard) => join(directory, shard));
  }
  const other = readdirSync(directory).find((name) => /\.(bin|pth?|gguf)$/.test(name));
  const advice = other ? ` The engine does not read ${other}: save the model as safetensors.` : '';
  throw new InputError(`${directory}: there is neither ${WEIGHTS_FILE} nor ${INDEX_FILE}.${advice}`);
}

function sameValues(a: StoredTensor, b: StoredTensor): boolean {
  if (a === b) return true;
  if (String(a.shape) !== String(b.shape)) return false;
  return [...rowPieces(valuesIn(a.shape), 1)].every((piece) =>
    Buffer.from(readValues(a, ...piece).buffer).equals(Buffer.from(readValues(b, ...piece).buffer)),
  );
}

/** Throws unless the engine can run what a config.json describes. `place` names the file in errors. */
export function readConfig(
  file: string,
  place = file,
): Pick<ModelFolder, 'config' | 'quantizationConfig' | 'architecture'> {
  const { quantization_config: outer, ...rest } = parseAs(z.record(z.string(), z.unknown()), readJson(file), place);
  const inner = textConfigOf(rest).quantization_config;
  const [scheme, config] = [outer ?? inner, inner ? withTextSettings(rest, { quantization_config: undefined }) : rest];
  if (scheme && !z.object({ quant_method: z.literal('compressed-tensors') }).safeParse(scheme).success) {
    const supported = 'Of quantised models, the engine reads MXFP4 in the format of compressed-tensors.';
    throw new InputError(`${place}: quantization_config is ${JSON.stringify(scheme).slice(0, 200)}. ${supported}`);
  }
  const quantizationConfig = scheme ? parseQuantizationConfig(scheme, place) : undefined;
  const architecture = architectureOf(config, place);
  for (const key of architecture.droppedKeys ?? []) delete config[key];
  return { config, quantizationConfig, architecture };
}

/** A Hugging Face folder whose config is supported, and whose tensors are exactly those that the config asks for. */
export class ModelFolder {
  readonly directory: string;
  /** Without its `quantization_config`, which describes these files and not the model. */
  readonly config: Record<string, unknown>;
  readonly quantizationConfig: QuantizationSettings | undefined;
  readonly architecture: Architecture;
  readonly tensors: TensorSet;
  /** The config, then the weights. */
  readonly files: string[];
  #hashes: string[] | undefined;

  constructor(directory: string) {
    const configFile = join(directory, CONFIG_FILE);
    this.directory = directory;
    const { config, quantizationConfig, architecture } = readConfig(configFile);
    this.config = config;
    this.quantizationConfig = quantizationConfig;
    this.architecture = architecture;
    const shards = weightFiles(directory);
    this.files = [configFile, ...shards];
    const stored = splitFusedExperts(shards.flatMap(listTensors), this.architecture.parameters);
    this.tensors = new TensorSet(stored, directory, this.architecture.aliases);
    this.#checkTensors();
  }

  /** A hash of the files' contents. */
  get fingerprint(): string {
    return this.#hashFrom(0);
  }

  /** The same without the config. */
  get weightsFingerprint(): string {
    return this.#hashFrom(1);
  }

  #hashFrom(firstFile: number): string {
    this.#hashes ??= this.files.map(sha256OfFile);
    return createHash('sha256').update(this.#hashes.slice(firstFile).join()).digest('hex');
  }

  /** The tensors that the engine never trains, with their values as they are, for a folder made from this one. */
  copiedTensors(): NewTensor[] {
    const stored = [...this.tensors.tensors.values()].filter(({ name }) => this.architecture.copied?.test(name));
    return stored.map((tensor) => ({
      name: tensor.name,
      dtype: tensor.dtype === 'BF16' ? 'BF16' : 'F32',
      shape: tensor.shape,
      *pieces() {
        for (const piece of rowPieces(valuesIn(tensor.shape), 1)) yield readValues(tensor, ...piece);
      },
    }));
  }

  #checkTensors(): void {
    const { parameters, aliases, derived, copied, vision, name: family } = this.architecture;
    for (const spec of [...parameters, ...(vision?.parameters ?? [])]) this.tensors.check(spec);
    const used = new Set(
      parameters.flatMap((spec) => spec.parts.flatMap((part) => this.tensors.storedNames(part.tensor))),
    );
    for (const [name, tensor] of this.tensors.tensors) {
      if (used.has(name) || derived.test(name) || copied?.test(name)) continue;
      const place = placeOf({ ...tensor, name });
      const twin = Object.hasOwn(aliases, name) ? aliases[name] : undefined;
      if (!twin) throw new InputError(`${place} has no place in the ${family} model that ${CONFIG_FILE} describes.`);
      if (!sameValues(tensor, this.tensors.get(twin))) {
        throw new InputError(`${place} differs from "${twin}". Set tie_word_embeddings to false in ${CONFIG_FILE}.`);
      }
    }
  }
}
