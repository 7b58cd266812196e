import { InputError, TemperkitError, tryParseJson } from '@temperkit/core';
import { COMMIT, type Connection, isLicenseFile, MODEL_CARD, request, textOf } from '@temperkit/hub/internal';
import { z } from 'zod';
import { PROCESSOR_FILES } from '../models/kit/wrapper.ts';

export const SMALL_FILES = [
  'config.json',
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'added_tokens.json',
  'chat_template.jinja',
  'chat_template.json',
  ...PROCESSOR_FILES,
  'LICENSE',
];
export const WEIGHTS = 'model.safetensors';
export const SHARD_INDEX = 'model.safetensors.index.json';
export const [ADAPTER_CONFIG, ADAPTER_WEIGHTS] = ['adapter_config.json', 'adapter_model.safetensors'];

const listingSchema = z.object({
  sha: z.string().regex(COMMIT),
  siblings: z.array(z.object({ rfilename: z.string() })),
});
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

export interface Listing {
  /** The one that the revision names now, so that all files come from one. */
  commit: string;
  /** What the engine reads, and the license. The config is first. */
  files: string[];
  /** The one file of weights, or the index of several. */
  weights: string;
}

export async function listModelFiles(connection: Connection, name: string, revision: string): Promise<Listing> {
  const { label, endpoint } = connection;
  const answer = await request(connection, `api/models/${name}/revision/${encodeURIComponent(revision)}`);
  const listing = tryParseJson(await textOf(connection, answer), listingSchema);
  if (!listing)
    throw new TemperkitError(`${label}: ${endpoint} did not answer as a model hub does. Check HF_ENDPOINT.`);

  const present = new Set(listing.siblings.map((sibling) => sibling.rfilename));
  const weights = [WEIGHTS, SHARD_INDEX, ADAPTER_WEIGHTS].find((file) => present.has(file));
  const config = weights === ADAPTER_WEIGHTS ? ADAPTER_CONFIG : 'config.json';
  if (!weights || !present.has(config)) {
    throw new InputError(
      `${label} has no ${weights ? config : WEIGHTS}. Name a transformers model or a PEFT adapter with safetensors weights, ` +
        'not a GGUF, ONNX or .bin copy.',
    );
  }
  const licenses = [...present].filter(isLicenseFile);
  // Many models name their license only in their card.
  const terms = licenses.length > 0 ? licenses : [MODEL_CARD];
  const files = [...new Set([config, ...terms, ...SMALL_FILES])].filter((file) => present.has(file));
  return { commit: listing.sha, files, weights };
}

/** The shards that an index names. They become paths on this machine, so only plain file names pass. */
export function shardsOf(label: string, indexText: string): string[] {
  const index = tryParseJson(indexText, indexSchema);
  if (!index) throw new InputError(`${label}: ${SHARD_INDEX} has no valid "weight_map". Try another revision.`);
  const shards = [...new Set(Object.values(index.weight_map))].sort();
  const unsafe = shards.find((shard) => !/^\w[\w.-]*\.safetensors$/.test(shard));
  if (unsafe === undefined) return shards;
  throw new InputError(
    `${label}: ${SHARD_INDEX} names ${JSON.stringify(unsafe)}, which is not a .safetensors file in the model's own ` +
      'folder. It was not downloaded; use another model.',
  );
}
