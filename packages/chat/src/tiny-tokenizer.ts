import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { CHATML, TURN_END, TURN_START } from './chatml.ts';
import { byteAlphabet } from './spellings.ts';

const END_OF_TEXT = '<|endoftext|>';
const SPECIAL_TOKENS = [END_OF_TEXT, TURN_START, TURN_END];

/**
 * Writes a tokenizer with a ChatML template for a tiny generated model. transformers loads it too.
 *
 * Ids 0 to 255 are the bytes, 256 to 258 are `<|endoftext|>`, `<|im_start|>` and `<|im_end|>`, and `words` follow in
 * order, each one token wherever it occurs. A word that the vocabulary already has is passed over.
 */
export async function writeTinyTokenizer(
  directory: string,
  { words = [] }: { words?: readonly string[] } = {},
): Promise<{ vocabularySize: number; stopToken: number }> {
  const alphabet = byteAlphabet();
  const isNew = (word: string): boolean => Buffer.byteLength(word) > 1 && !alphabet.includes(word);
  const added = [...new Set([...SPECIAL_TOKENS, ...words.filter(isNew)])];
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: false, use_regex: false };
  const tokenizer = {
    version: '1.0',
    truncation: null,
    padding: null,
    added_tokens: added.map((content, index) => ({
      id: alphabet.length + index,
      content,
      single_word: false,
      lstrip: false,
      rstrip: false,
      normalized: false,
      special: SPECIAL_TOKENS.includes(content),
    })),
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: null,
    decoder: byteLevel,
    model: { type: 'BPE', vocab: Object.fromEntries(alphabet.map((character, id) => [character, id])), merges: [] },
  };
  const config = {
    tokenizer_class: 'PreTrainedTokenizerFast',
    eos_token: TURN_END,
    pad_token: END_OF_TEXT,
    clean_up_tokenization_spaces: false,
    chat_template: CHATML,
  };
  await mkdir(directory, { recursive: true });
  await writeFile(join(directory, 'tokenizer.json'), `${JSON.stringify(tokenizer)}\n`);
  await writeFile(join(directory, 'tokenizer_config.json'), `${JSON.stringify(config, null, 2)}\n`);
  return { vocabularySize: alphabet.length + added.length, stopToken: alphabet.length + added.indexOf(TURN_END) };
}
