import { InputError, TemperkitError } from '@temperkit/core';
import { z } from 'zod';
import { type Connection, networkError, request, withRetries } from './request.ts';

const SMALL_FILES = [
  'config.json',
  'generation_config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'added_tokens.json',
  'chat_template.jinja',
  'chat_template.json',
];
const WEIGHTS = 'model.safetensors';
export const SHARD_INDEX = 'model.safetensors.index.json';

const listingSchema = z.object({
  sha: z.string().regex(/^[0-9a-f]{40}$/),
  siblings: z.array(z.object({ rfilename: z.string() })),
});
const indexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

function parseJson<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** The commit that `revision` names now, so that all files come from one, and the files that the engine reads. */
export async function listModelFiles(
  connection: Connection,
  { name, revision }: { name: string; revision: string },
): Promise<{ commit: string; files: string[] }> {
  const { label, endpoint } = connection;
  const path = `api/models/${name}/revision/${encodeURIComponent(revision)}`;
  const text = await withRetries(connection, async () =>
    (await request(connection, path)).text().catch((error: unknown) => {
      throw networkError(connection, error);
    }),
  );
  const listing = parseJson(listingSchema, text);
  if (!listing)
    throw new TemperkitError(`${label}: ${endpoint} did not answer as a model hub does. Check HF_ENDPOINT.`);

  const present = new Set(listing.siblings.map((sibling) => sibling.rfilename));
  const weights = [WEIGHTS, SHARD_INDEX].find((file) => present.has(file));
  if (!weights || !present.has('config.json')) {
    throw new InputError(
      `${label} has no ${weights ? 'config.json' : WEIGHTS}. Name a transformers model with safetensors weights, ` +
        'not an adapter or a GGUF, ONNX or .bin copy.',
    );
  }
  return { commit: listing.sha, files: [...SMALL_FILES.filter((file) => present.has(file)), weights] };
}

/** The shards that an index names. They become paths on this machine, so only plain file names pass. */
export function shardsOf(label: string, indexText: string): string[] {
  const index = parseJson(indexSchema, indexText);
  if (!index) throw new InputError(`${label}: ${SHARD_INDEX} has no valid "weight_map". Try another revision.`);
  const shards = [...new Set(Object.values(index.weight_map))].sort();
  const unsafe = shards.find((shard) => !/^\w[\w.-]*\.safetensors$/.test(shard));
  if (unsafe === undefined) return shards;
  throw new InputError(
    `${label}: ${SHARD_INDEX} names ${JSON.stringify(unsafe)}, which is not a .safetensors file in the model's own ` +
      'folder. It was not downloaded; use another model.',
  );
}
