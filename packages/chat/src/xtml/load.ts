import { InputError } from '@temperkit/core';
import { TOOL_TAGS } from '../hermes/tags.ts';
import { loadTokenizer } from '../load.ts';
import { readEndIds, readTokenizerFile, type TokenizerFile } from '../model-files.ts';
import { XTML_MARKERS } from './elements.ts';
import { createXtmlFormat, type XtmlFormat } from './format.ts';
import { mapMarkers } from './vocabulary.ts';

type Stage = { type?: string; [field: string]: unknown };

/** Rewrites a normaliser, pre-tokeniser or decoder, and the `steps` of a sequence of them. */
function rewrite(stage: unknown, steps: string, change: (stage: Stage) => Stage | null): Stage | null {
  if (typeof stage !== 'object' || stage === null) return null;
  const inner = (stage as Stage)[steps];
  if (!Array.isArray(inner)) return change(stage as Stage);
  return { ...stage, [steps]: inner.flatMap((step) => rewrite(step, steps, change) ?? []) };
}

/**
 * SentencePiece-style tokenizers put a space before each text, and take one off when decoding. XTML tokenises every
 * segment alone, so that space would land inside tags and arguments.
 */
function withoutPrefixSpace(file: TokenizerFile): TokenizerFile {
  return {
    ...file,
    normalizer: rewrite(file.normalizer, 'normalizers', (stage) => (stage.type === 'Prepend' ? null : stage)),
    pre_tokenizer: rewrite(file.pre_tokenizer, 'pretokenizers', (stage) => ({
      ...stage,
      add_prefix_space: false,
      prepend_scheme: 'never',
    })),
    decoder: rewrite(file.decoder, 'decoders', (stage) => {
      if (stage.type === 'Strip') return null;
      const pattern = { String: stage.replacement ?? '\u2581' };
      return stage.type === 'Metaspace' ? { type: 'Replace', pattern, content: ' ' } : stage;
    }),
  };
}

/** Loads XTML over the tokenizer of a Hugging Face model folder. `thinking: false` is instruct mode. */
export async function loadXtmlFormat(
  directory: string,
  { thinking = true }: { thinking?: boolean } = {},
): Promise<XtmlFormat> {
  const [file, endIds] = await Promise.all([readTokenizerFile(directory), readEndIds(directory)]);
  const markers = mapMarkers((text) => {
    const token = file.added_tokens.find(({ content }) => content === text);
    if (token) return token.id;
    throw new InputError(`${directory}: the tokenizer lacks XTML's marker ${text}. Add them with addXtmlMarkers().`);
  });
  const controls = [...Object.values(XTML_MARKERS), ...TOOL_TAGS];
  const tokenizer = loadTokenizer(directory, withoutPrefixSpace(file), controls.join(''));
  const format = createXtmlFormat(tokenizer, markers, thinking);
  return endIds.includes(markers.endOfMessage) ? format : { ...format, unfamiliarEnd: XTML_MARKERS.endOfMessage };
}
