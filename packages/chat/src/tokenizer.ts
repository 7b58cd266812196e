import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { Tokenizer as HuggingFaceTokenizer } from '@huggingface/tokenizers';
import { at, InputError, messageOf, type Spellings } from '@temperkit/core';
import type { Tokenizer } from './format.ts';
import { anyOf, createEscaper } from './markup.ts';
import { memoize } from './memo.ts';
import type { TokenizerFile } from './model-files.ts';
import { packSpellings, pieceReader } from './spellings.ts';
import { THINK_CLOSE, THINK_OPEN } from './thinking.ts';
import { UNWRITTEN_TAGS } from './tool-tags.ts';

export interface MarkupTokenizer extends Tokenizer {
  readonly fingerprint: string;
  escape(text: string): string;
  /** For escaped text in a conversation with tools, where their tags are markup whatever the template writes. */
  escapeToolTags(escaped: string): string;
  /** Undefined where the tag is plain text. */
  toolTagId(tag: string): number | undefined;
  /** `inside`: the markup does not begin the sequence, which matters to tokenizers that put a space there. */
  encodeMarkup(markup: string, options?: { inside?: boolean }): number[];
  idOf(token: string): number | undefined;
  isControl(id: number): boolean;
}

const TAG = /^(<.+>|\[.+\])$/;

/**
 * Control tokens are the special ones, and the tags that the template writes: Qwen does not mark `<think>` or
 * `</tool_response>` as special, yet a tool that could write them could forge a turn's structure.
 */
export function createTokenizer(file: TokenizerFile, template: string): MarkupTokenizer {
  const parts = new HuggingFaceTokenizer(file, {});
  const { normalizer, pre_tokenizer: preTokenizer, model } = parts;
  if (!model) throw new Error('it describes no model');

  const added = new Map(file.added_tokens.map((token) => [token.content, token]));
  const addedPattern = anyOf([...added.keys()]);
  const thinkTags = [THINK_OPEN, THINK_CLOSE];
  const controls = file.added_tokens.filter(
    ({ content, special }) =>
      special || thinkTags.includes(content) || (TAG.test(content) && template.includes(content)),
  );
  const controlIds = new Set(controls.map(({ id }) => id));
  const toolTags = UNWRITTEN_TAGS.filter((tag) => added.has(tag));
  const escaper = createEscaper([...controls.map(({ content }) => content), ...thinkTags], toolTags);

  const encodeText = (text: string, isFirst: boolean): number[] => {
    const normalized: string = normalizer ? normalizer(text) : text;
    const words: string[] = preTokenizer ? preTokenizer(normalized, { section_index: isFirst ? 0 : 1 }) : [normalized];
    const ids: number[] = [];
    const write = (piece: string): void => {
      // A piece with no id, in a vocabulary with no unknown token, is dropped, as the Rust tokenizer drops it.
      const id = parts.token_to_id(piece) ?? model.unk_token_id;
      if (typeof id === 'number') ids.push(id);
    };
    for (const piece of model(words) as string[]) {
      // Some vocabularies can reach a control token from its spelling. That piece goes in by its characters.
      const token = added.get(piece);
      const isMarkup = token && (controlIds.has(token.id) || (toolTags.includes(piece) && text.includes(piece)));
      if (isMarkup && normalized.includes(piece)) (model([...piece]) as string[]).forEach(write);
      else write(piece);
    }
    return ids;
  };
  // Every prompt of a conversation repeats the sections of the one before. A key's first character says where it stands.
  const encodeSection = memoize((key) => encodeText(key.slice(1), key.startsWith('^')));

  const encodeMarkup: MarkupTokenizer['encodeMarkup'] = (markup, { inside = false } = {}) => {
    const ids: number[] = [];
    // Splitting on a capturing pattern leaves text at even places and added tokens at odd ones.
    const sections = markup.split(addedPattern);
    for (let index = 0; index < sections.length; index += 2) {
      const [before, after] = [added.get(sections[index - 1] ?? ''), added.get(sections[index + 1] ?? '')];
      let text = escaper.restore(at(sections, index));
      if (before?.rstrip) text = text.trimStart();
      if (after?.lstrip) text = text.trimEnd();
      if (text !== '') for (const id of encodeSection((index === 0 && !inside ? '^' : ' ') + text)) ids.push(id);
      if (after) ids.push(after.id);
    }
    return ids;
  };

  let spellings: Spellings | undefined;
  const spell = (): Spellings => {
    const read = pieceReader(file.decoder);
    const spellingOf = (id: number): Uint8Array => {
      const piece = controlIds.has(id) || id === model.unk_token_id ? '' : (parts.id_to_token(id) ?? '');
      // Gemma's added tokens include runs of `▁`, which its decoder reads as spaces.
      return added.has(piece) && !piece.includes('▁') ? Buffer.from(piece) : read(piece);
    };
    return packSpellings(Array.from({ length: model.vocab.length }, (_, id) => spellingOf(id)));
  };

  return {
    vocabularySize: model.vocab.length,
    fingerprint: createHash('sha256').update(JSON.stringify(model.vocab)).digest('hex'),
    escape: escaper.escape,
    escapeToolTags: escaper.escapeOptional,
    toolTagId: (tag) => added.get(tag)?.id,
    encodeMarkup,
    encode: (text) => encodeMarkup(escaper.escape(text)),
    encodeRaw: (text) => parts.encode(text).ids,
    decode(tokens) {
      const known = Array.from(tokens).filter((id) => parts.id_to_token(id) !== undefined);
      return known.length === 0 ? '' : parts.decode(known, { clean_up_tokenization_spaces: false });
    },
    spellings() {
      spellings ??= spell();
      return spellings;
    },
    idOf: (token) => parts.token_to_id(token),
    isControl: (id) => controlIds.has(id),
  };
}

export function loadTokenizer(directory: string, file: TokenizerFile, template: string): MarkupTokenizer {
  try {
    return createTokenizer(file, template);
  } catch (error) {
    const path = join(directory, 'tokenizer.json');
    throw new InputError(`${path}: this tokenizer cannot be used: ${messageOf(error)}`, { cause: error });
  }
}
