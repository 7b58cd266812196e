import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type ModelInfo, messageOf, type Runtime } from '@temperkit/core';
import { z } from 'zod';
import { describeServed, requireServed } from '../describe.ts';
import { Server, type ServerOptions } from '../server.ts';
import { vllmModel } from './model.ts';

const PROBE = 'The 3 quick foxes, naïve as ever, wrote `x += 1234;` and 你好.\n';
const modelsSchema = z.object({ data: z.array(z.object({ id: z.string(), max_model_len: z.int().nullish() })) });
const tokenizedSchema = z.object({ tokens: z.array(z.int()), token_strs: z.array(z.string()) });
const tokenizerSchema = z.object({
  model: z.object({
    vocab: z.union([z.record(z.string(), z.int()), z.array(z.tuple([z.string(), z.number()]))]),
  }),
});

async function idsIn(directory: string): Promise<Map<string, number>> {
  const file = join(directory, 'tokenizer.json');
  try {
    const { vocab } = tokenizerSchema.parse(JSON.parse(await readFile(file, 'utf8'))).model;
    return new Map(Array.isArray(vocab) ? vocab.map(([token], id) => [token, id]) : Object.entries(vocab));
  } catch (cause) {
    throw new InputError(`${file} cannot be read: ${messageOf(cause)}`, { cause });
  }
}

/** Frozen models on a vLLM server, to sample from or to distil. */
export function createVllmRuntime(options: ServerOptions): Runtime {
  const server = new Server('vLLM', options, (key) => ['authorization', `Bearer ${key}`]);

  /** Only ids cross the wire, so a server with another tokenizer would answer, and be wrong. */
  async function checkTokenizer(model: string, directory: string, signal?: AbortSignal): Promise<void> {
    const body = { model, prompt: PROBE, add_special_tokens: false, return_token_strs: true };
    const { tokens, token_strs: spellings } = await server.json(tokenizedSchema, '/tokenize', { body, signal });
    const ids = await idsIn(directory);
    const odd = spellings.findIndex((spelling, i) => ids.get(spelling) !== tokens[i]);
    if (odd < 0) return;
    throw new InputError(
      `${model} on ${server.name} has another tokenizer than ${directory}: there ${JSON.stringify(spellings[odd])} is id ${tokens[odd]}.`,
    );
  }

  async function describe(base: string, { signal }: { signal?: AbortSignal } = {}): Promise<ModelInfo> {
    const [name, info] = [options.model ?? base, await describeServed(base, options, signal)];
    const { data } = await server.json(modelsSchema, '/v1/models', { signal });
    requireServed(
      server.name,
      name,
      data.map(({ id }) => id),
    );
    await checkTokenizer(name, info.directory, signal);
    return { ...info, contextLength: data.find(({ id }) => id === name)?.max_model_len ?? info.contextLength };
  }

  return {
    name: 'vllm',
    describe,
    async open({ base, train, checkpoint, quantize }) {
      if (train || checkpoint || quantize)
        throw new InputError(
          `${server.name} serves ${base} as it is. It cannot train, quantise, or load a checkpoint.`,
        );
      return vllmModel(server, options.model ?? base, (await describe(base)).contextLength);
    },
    close: async () => {},
  };
}
