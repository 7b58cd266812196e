/** A byte-level BPE tokenizer.json as GGUF's metadata. */
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { parseAs, readJson } from '../parse.ts';
import type { Metadata } from './file.ts';

const KINDS = { normal: 1, control: 3, added: 4, unused: 5 };

const stepSchema = z.object({
  type: z.string(),
  pattern: z.object({ Regex: z.string().optional() }).optional(),
  use_regex: z.boolean().default(true),
});
const schema = z.object({
  added_tokens: z.array(z.object({ id: z.int(), content: z.string(), special: z.boolean() })).default([]),
  pre_tokenizer: stepSchema.extend({ pretokenizers: z.array(stepSchema).optional() }).nullish(),
  model: z.object({
    type: z.literal('BPE', 'GGUF export takes only byte-level BPE').optional(),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.string(), z.array(z.string()).transform((pair) => pair.join(' '))])),
  }),
});

const wordPattern = (digits: string): string =>
  String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** GGUF holds no rule for splitting words, only the name of one that llama.cpp has built in. */
const SPLITTERS = new Map([
  ['ByteLevel', 'gpt-2'],
  ['Digits ByteLevel', 'smollm'],
  [wordPattern('\\p{N}'), 'qwen2'],
  [wordPattern('\\p{N}{1,3}'), 'llama-bpe'],
]);

function splitterOf({ pre_tokenizer: rule, model }: z.output<typeof schema>, file: string): string {
  const steps = rule ? (rule.pretokenizers ?? [rule]) : [];
  const splitting = steps.filter(({ type, use_regex }) => type !== 'ByteLevel' || use_regex);
  const name = SPLITTERS.get(splitting.map(({ type, pattern }) => pattern?.Regex ?? type).join(' '));
  // With no merges, every rule gives the same tokens.
  const usable = model.merges.length === 0 ? 'gpt-2' : name;
  if (usable && steps.some(({ type }) => type === 'ByteLevel')) return usable;
  throw new InputError(
    `${file}: GGUF export knows the byte-level tokenizers of GPT-2, SmolLM2, Qwen and Llama 3, and this is none of them.`,
  );
}

/** `rows` is the embedding's, which may be more than there are tokens. */
export function vocabularyOf(directory: string, rows: number): Metadata {
  const file = join(directory, 'tokenizer.json');
  const tokenizer = parseAs(schema, readJson(file), file);
  const splitter = splitterOf(tokenizer, file);
  const tokens = Array.from({ length: rows }, (_, id) => `[PAD${id}]`);
  const kinds = tokens.map(() => KINDS.unused);
  const put = (id: number, token: string, kind: number): void => {
    if (id >= rows) throw new InputError(`${file}: it has id ${id}, and the model only ${rows} tokens.`);
    [tokens[id], kinds[id]] = [token, kind];
  };
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) put(id, token, KINDS.normal);
  for (const { id, content, special } of tokenizer.added_tokens)
    put(id, content, special ? KINDS.control : KINDS.added);
  return {
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': splitter,
    'tokenizer.ggml.tokens': { strings: tokens },
    'tokenizer.ggml.token_type': { int32s: kinds },
    'tokenizer.ggml.merges': { strings: tokenizer.model.merges },
    // A chat template writes it where it is wanted.
    'tokenizer.ggml.add_bos_token': false,
  };
}
