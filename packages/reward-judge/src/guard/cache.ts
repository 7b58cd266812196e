import { createHash } from 'node:crypto';
import { accessSync, constants, mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ChatRequest, type ChatResponse, InputError, messageOf, sortedJson } from '@temperkit/core';
import { writeAtomic } from '@temperkit/core/node';
import { z } from 'zod';

export interface Cache {
  get(request: ChatRequest): Promise<ChatResponse | undefined>;
  /** Returns whether it was written. A full disk is no reason to lose a reply that was paid for. */
  set(request: ChatRequest, response: ChatResponse): Promise<boolean>;
}

const callSchema = z.object({
  id: z.string(),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

const entrySchema = z.object({
  formatVersion: z.literal(1),
  message: z.object({
    role: z.literal('assistant'),
    content: z.string(),
    reasoning_content: z.string().optional(),
    tool_calls: z.array(callSchema).optional(),
    name: z.string().optional(),
  }),
  finishReason: z.enum(['stop', 'length', 'tool_calls']),
  usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }),
  probabilities: z.array(z.number()).optional(),
});

/** One file per reply, renamed into place, so that processes can share the folder. A damaged file is a miss. */
export function openCache({ directory, model }: { directory: string; model: string }): Cache {
  try {
    mkdirSync(directory, { recursive: true });
    accessSync(directory, constants.W_OK);
  } catch (cause) {
    throw new InputError(`The cache cannot be kept in ${directory}: ${messageOf(cause)}. Choose another folder.`, {
      cause,
    });
  }
  const pathOf = ({ signal: _, maxRetries: _retries, timeoutMs: _timeout, ...request }: ChatRequest): string =>
    join(
      directory,
      `${createHash('sha256')
        .update(sortedJson([model, request]))
        .digest('hex')}.json`,
    );

  return {
    async get(request) {
      try {
        const { formatVersion: _, ...response } = entrySchema.parse(
          JSON.parse(await readFile(pathOf(request), 'utf8')),
        );
        return response;
      } catch {
        return undefined;
      }
    },
    set: (request, response) =>
      writeAtomic(pathOf(request), JSON.stringify({ formatVersion: 1, ...response }), { shared: true }).then(
        () => true,
        () => false,
      ),
  };
}
