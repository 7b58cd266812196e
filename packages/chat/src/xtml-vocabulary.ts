import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson, readTokenizerFile, replaceJson, type TokenizerFile } from './model-files.ts';
import { loadTokenizer } from './tokenizer.ts';
import { XTML_MARKERS, type XtmlMarkerIds } from './xtml/elements.ts';

export interface XtmlVocabulary {
  markers: XtmlMarkerIds;
  /** The ids that are new, whose embeddings the model has yet to learn. */
  added: number[];
  /** The rows that the model's embedding needs. Never fewer than `config.json` gives it now. */
  vocabularySize: number;
}

const sized = z.object({ vocab_size: z.int().optional() });
const modelConfig = sized.extend({ text_config: sized.nullish() });
const tokenizerConfig = z.looseObject({ added_tokens_decoder: z.looseObject({}).optional() });
const FLAGS = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true };

export function mapMarkers(idOf: (text: string) => number): XtmlMarkerIds {
  const { open, close, separator, endOfMessage } = XTML_MARKERS;
  return { open: idOf(open), close: idOf(close), separator: idOf(separator), endOfMessage: idOf(endOfMessage) };
}

export function withMarkers(base: string, file: TokenizerFile) {
  const tokenizer = loadTokenizer(base, file, '');
  const added: number[] = [];
  const tokens = new Map(file.added_tokens.map((token) => [token.content, token]));
  const described: Record<number, object> = {};
  const markers = mapMarkers((content) => {
    const existing = tokenizer.idOf(content);
    const id = existing ?? tokenizer.vocabularySize + added.length;
    if (existing === undefined) added.push(id);
    tokens.set(content, { id, content, ...FLAGS });
    described[id] = { content, ...FLAGS };
    return id;
  });
  const size = tokenizer.vocabularySize + added.length;
  return { file: { ...file, added_tokens: [...tokens.values()] }, markers, added, described, size };
}

/**
 * Writes the tokenizer of `base` into `target`, which may be the same folder, with XTML's markers as special tokens.
 * They take the ids after the last one, so every other id keeps its meaning. A marker that is there already keeps its id.
 */
export async function addXtmlMarkers(base: string, target: string): Promise<XtmlVocabulary> {
  const [file, config, model] = await Promise.all([
    readTokenizerFile(base),
    readJson(join(base, 'tokenizer_config.json'), tokenizerConfig),
    readJson(join(base, 'config.json'), modelConfig),
  ]);
  const { file: marked, markers, added, described, size } = withMarkers(base, file);

  await mkdir(target, { recursive: true });
  await replaceJson(join(target, 'tokenizer.json'), marked, 0);
  if (config) {
    const listed = config.added_tokens_decoder && { ...config.added_tokens_decoder, ...described };
    await replaceJson(join(target, 'tokenizer_config.json'), { ...config, added_tokens_decoder: listed });
  }
  const tokenMap = await readJson(join(base, 'special_tokens_map.json'), z.looseObject({}));
  if (tokenMap) await replaceJson(join(target, 'special_tokens_map.json'), tokenMap);
  const rows = model?.vocab_size ?? model?.text_config?.vocab_size ?? 0;
  return { markers, added, vocabularySize: Math.max(rows, size) };
}
