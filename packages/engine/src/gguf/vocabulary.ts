/** A tokenizer.json as GGUF's metadata: byte-level BPE, or SentencePiece's BPE with bytes to fall back on. */
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { z } from 'zod';
import { parseAs, readJson } from '../parse.ts';
import type { Metadata } from './file.ts';

const KINDS = { normal: 1, control: 3, added: 4, unused: 5, byte: 6 };

const stepSchema = z.object({
  type: z.string(),
  pattern: z.object({ Regex: z.string().optional() }).optional(),
  use_regex: z.boolean().default(true),
  add_prefix_space: z.boolean().optional(),
  prepend_scheme: z.string().default('always'),
  split: z.boolean().default(true),
});
const stepsSchema = stepSchema
  .extend({ pretokenizers: z.array(stepSchema).optional(), normalizers: z.array(stepSchema).optional() })
  .nullish()
  .transform((step) => (step ? (step.pretokenizers ?? step.normalizers ?? [step]) : []));
const schema = z.object({
  added_tokens: z
    .array(z.object({ id: z.int(), content: z.string(), special: z.boolean(), rstrip: z.boolean().optional() }))
    .default([]),
  normalizer: stepsSchema,
  pre_tokenizer: stepsSchema,
  model: z.object({
    type: z.literal('BPE', 'GGUF export takes only BPE').optional(),
    byte_fallback: z.boolean().optional(),
    ignore_merges: z.boolean().optional(),
    vocab: z.record(z.string(), z.int()),
    merges: z.array(z.union([z.array(z.string()), z.string().transform((pair) => pair.split(' '))])),
  }),
});
type Tokenizer = z.output<typeof schema>;

const ENDINGS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)";
const [LEAD, SPACES] = [String.raw`[^\r\n\p{L}\p{N}]?`, String.raw`\s*[\r\n]+|\s+(?!\S)|\s+`];
const [UPPER, LOWER] = [String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`, String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`];
const byWord = (digits: string): string =>
  String.raw`${ENDINGS}|${LEAD}\p{L}+|\p{N}${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|${SPACES}`;
const byCase = (ending: string, digits: string): string =>
  String.raw`${LEAD}${UPPER}*${LOWER}+${ending}|${LEAD}${UPPER}+${LOWER}*${ending}|\p{N}${digits}| ?[^\s\p{L}\p{N}]+[\r\n/]*|${SPACES}`;

/** GGUF holds no rule for splitting words, only the name of one that llama.cpp has built in. */
const SPLITTERS = new Map([
  ['ByteLevel', 'gpt-2'],
  ['Digits ByteLevel', 'smollm'],
  [byWord(''), 'qwen2'],
  [String.raw`${ENDINGS}|${LEAD}[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|${SPACES}`, 'qwen35'],
  [byWord('{1,3}'), 'dbrx'],
  [byCase('', ''), 'tekken'],
  [byCase(`${ENDINGS}?`, '{1,3}'), 'gpt-4o'],
]);

function byteLevel({ normalizer, pre_tokenizer: steps, model }: Tokenizer): Metadata | undefined {
  const bytes = steps.find(({ type }) => type === 'ByteLevel');
  const splitting = steps.filter(({ type, use_regex }) => type !== 'ByteLevel' || use_regex);
  const rule = splitting.map(({ type, pattern }) => pattern?.Regex ?? type).join(' ');
  // With no merges, every rule gives the same tokens.
  const name = model.merges.length === 0 ? 'gpt-2' : SPLITTERS.get(rule);
  if (!name || !bytes || bytes.add_prefix_space || normalizer.some(({ type }) => type !== 'NFC')) return undefined;
  return {
    'tokenizer.ggml.model': 'gpt2',
    // Llama 3's rule is the same, but takes a word that is a token without merging.
    'tokenizer.ggml.pre': name === 'dbrx' && model.ignore_merges ? 'llama-bpe' : name,
    'tokenizer.ggml.merges': { strings: model.merges.map((pair) => pair.join(' ')) },
  };
}

/**
 * Whether a space goes before every text that follows a control token. `first` puts one only before a text that opens
 * the prompt, where a chat has a control token.
 */
const SPACE_PREFIXES = new Map([
  ['Prepend Replace', true],
  ['Metaspace always', true],
  ['Metaspace first', false],
  ['Metaspace never', false],
  ['Replace', false],
  // Gemma splits at spaces, of which none are left by then.
  ['Replace Split', false],
]);

function sentencePiece({ normalizer, pre_tokenizer, model }: Tokenizer, tokens: string[]): Metadata | undefined {
  const steps = [...normalizer, ...pre_tokenizer].map(({ type, prepend_scheme: scheme, split }) =>
    type === 'Metaspace' && !split ? `${type} ${scheme}` : type,
  );
  const hasPrefix = SPACE_PREFIXES.get(steps.join(' '));
  if (hasPrefix === undefined) return undefined;
  // llama.cpp joins the pair whose piece has the best score.
  const ranks = new Map(model.merges.map((pair, rank) => [pair.join(''), rank] as const).toReversed());
  return {
    'tokenizer.ggml.model': 'llama',
    'tokenizer.ggml.scores': Float32Array.from(tokens, (token) => -(ranks.get(token) ?? model.merges.length)),
    'tokenizer.ggml.add_space_prefix': hasPrefix,
  };
}

/** llama.cpp drops the white space after added tokens only in a model of this name, and then looks these up. */
const STRIPPING = { name: 'phi3', needs: ['<unk>', '<s>', '</s>', '<|endoftext|>'] };

/** `rows` is the embedding's, which may be more than there are tokens. */
export function vocabularyOf(directory: string, rows: number): Metadata {
  const file = join(directory, 'tokenizer.json');
  const tokenizer = parseAs(schema, readJson(file), file);
  const { vocab, byte_fallback: hasPieces } = tokenizer.model;
  const tokens = Array.from({ length: rows }, (_, id) => `[PAD${id}]`);
  const kinds = new Int32Array(rows).fill(KINDS.unused);
  const put = (id: number, token: string, kind: number): void => {
    if (id >= rows) throw new InputError(`${file}: it has id ${id}, and the model only ${rows} tokens.`);
    [tokens[id], kinds[id]] = [token, kind];
  };
  for (const [token, id] of Object.entries(vocab)) {
    put(id, token, hasPieces && /^<0x[\dA-F]{2}>$/.test(token) ? KINDS.byte : KINDS.normal);
  }
  for (const { id, content, special } of tokenizer.added_tokens) {
    // Gemma 3's tokenizer has a token for images, which its smaller models have no row for.
    if (id >= rows && content === '<image_soft_token>') continue;
    // Gemma adds runs of `▁`, which stand for spaces as in any other piece.
    put(id, content, special ? KINDS.control : hasPieces && content.includes('▁') ? KINDS.normal : KINDS.added);
  }
  const rule = hasPieces ? sentencePiece(tokenizer, tokens) : byteLevel(tokenizer);
  if (!rule) {
    throw new InputError(
      `${file}: GGUF export knows the tokenizers of GPT-2, SmolLM, Qwen, Llama, Granite, LFM2, Gemma, Mistral and Phi, and this is none of them.`,
    );
  }
  const strips =
    tokenizer.added_tokens.some(({ rstrip }) => rstrip) && STRIPPING.needs.every((it) => tokens.includes(it));
  return {
    ...(strips && { 'general.name': STRIPPING.name }),
    ...rule,
    'tokenizer.ggml.tokens': { strings: tokens },
    'tokenizer.ggml.token_type': kinds,
    // A chat template writes it where it is wanted.
    'tokenizer.ggml.add_bos_token': false,
  };
}
