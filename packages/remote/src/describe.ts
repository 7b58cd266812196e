import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError, type ModelInfo, messageOf } from '@temperkit/core';
import { z } from 'zod';
import type { ServerOptions } from './server.ts';

const textConfig = z.object({ model_type: z.string(), vocab_size: z.int(), max_position_embeddings: z.int() });
const configSchema = z.union([textConfig, z.object({ text_config: textConfig }).transform((all) => all.text_config)]);

/** The weights stay on the server, so their count is not known, and the fingerprint has only their name there. */
export async function describeServed(base: string, options: ServerOptions, signal?: AbortSignal): Promise<ModelInfo> {
  const directory = resolve((await options.resolve?.(base, signal)) ?? base);
  const file = join(directory, 'config.json');
  try {
    const config = configSchema.parse(JSON.parse(await readFile(file, 'utf8')));
    return {
      directory,
      architecture: config.model_type,
      parameters: 0,
      vocabularySize: config.vocab_size,
      contextLength: config.max_position_embeddings,
      fingerprint: createHash('sha256')
        .update(JSON.stringify([options.model ?? base, config]))
        .digest('hex'),
    };
  } catch (cause) {
    const why = cause instanceof z.ZodError ? `it needs ${Object.keys(textConfig.shape).join(', ')}` : messageOf(cause);
    throw new InputError(`${file} cannot be read (${why}). A served model's config and tokenizer must be here too.`, {
      cause,
    });
  }
}

export function requireServed(server: string, name: string, served: readonly string[]): void {
  if (served.includes(name)) return;
  throw new InputError(
    `${server} does not serve ${name}, but ${served.join(', ') || 'nothing'}. Give that as its model.`,
  );
}
