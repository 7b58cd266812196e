import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import type { Architecture } from '../models/architecture.ts';
import { architectureOf } from '../models/registry.ts';
import { parseAs, readJson } from '../parse.ts';
import { splitFusedExperts } from '../weights/fused-experts.ts';
import { listTensors, readValues, type StoredTensor } from '../weights/safetensors.ts';
import { rowPieces, TensorSet } from '../weights/tensor-set.ts';
import { sha256OfFile } from './file-hash.ts';

export const CONFIG_FILE = 'config.json';
export const WEIGHTS_FILE = 'model.safetensors';
const INDEX_FILE = 'model.safetensors.index.json';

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
  if (String(a.shape) !== String(b.shape)) return false;
  const size = a.shape.reduce((product, length) => product * length, 1);
  return [...rowPieces(size, 1)].every((piece) =>
    Buffer.from(readValues(a, ...piece).buffer).equals(Buffer.from(readValues(b, ...piece).buffer)),
  );
}

/** A Hugging Face folder whose config is supported, and whose tensors are exactly those that the config asks for. */
export class ModelFolder {
  readonly directory: string;
  readonly config: Record<string, unknown>;
  readonly architecture: Architecture;
  readonly tensors: TensorSet;
  /** The config, then the weights. */
  readonly files: string[];
  #fingerprint: string | undefined;

  constructor(directory: string) {
    const configFile = join(directory, CONFIG_FILE);
    this.directory = directory;
    this.config = parseAs(z.record(z.string(), z.unknown()), readJson(configFile), configFile);
    this.architecture = architectureOf(this.config, configFile);
    const shards = weightFiles(directory);
    this.files = [configFile, ...shards];
    const stored = splitFusedExperts(shards.flatMap(listTensors), this.architecture.parameters);
    this.tensors = new TensorSet(stored, directory, this.architecture.aliases);
    this.#checkTensors();
  }

  /** A hash of the files' contents. */
  get fingerprint(): string {
    this.#fingerprint ??= createHash('sha256').update(this.files.map(sha256OfFile).join()).digest('hex');
    return this.#fingerprint;
  }

  #checkTensors(): void {
    const { parameters, aliases, derived, name: family } = this.architecture;
    for (const spec of parameters) this.tensors.check(spec);
    const used = new Set(parameters.flatMap((spec) => spec.parts.map((part) => part.tensor)));
    for (const [name, tensor] of this.tensors.tensors) {
      if (used.has(name) || derived.test(name)) continue;
      const place = `${tensor.file}: tensor ${JSON.stringify(name)}`;
      const twin = Object.hasOwn(aliases, name) ? aliases[name] : undefined;
      if (!twin) throw new InputError(`${place} has no place in the ${family} model that ${CONFIG_FILE} describes.`);
      if (!sameValues(tensor, this.tensors.get(twin))) {
        throw new InputError(`${place} differs from "${twin}". Set tie_word_embeddings to false in ${CONFIG_FILE}.`);
      }
    }
  }
}
