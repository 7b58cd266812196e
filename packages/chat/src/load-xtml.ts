import { InputError } from '@temperkit/core';
import { type ModelFiles, readEndIds, readTokenizerFile, type TokenizerFile } from './model-files.ts';
import { loadTokenizer } from './tokenizer.ts';
import { TOOL_TAGS } from './tool-tags.ts';
import { XTML_MARKERS } from './xtml/elements.ts';
import { createXtmlFormat, type XtmlFormat } from './xtml/format.ts';
import { mapMarkers, withMarkers } from './xtml-vocabulary.ts';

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

interface XtmlOptions {
  /** `false` is instruct mode. */
  thinking?: boolean;
  /** Adds in memory the markers that the tokenizer lacks, and lists them in `newTokens`. */
  addMarkers?: boolean;
}

export function xtmlFormatOf(
  directory: string,
  { tokenizer: own, endIds }: Pick<ModelFiles, 'tokenizer' | 'endIds'>,
  { thinking = true, addMarkers }: XtmlOptions,
): XtmlFormat {
  const { file, added } = addMarkers ? withMarkers(directory, own) : { file: own, added: [] as number[] };
  const markers = mapMarkers((text) => {
    const token = file.added_tokens.find(({ content }) => content === text);
    if (token) return token.id;
    throw new InputError(
      `${directory}: the tokenizer lacks XTML's marker ${text}. Add them with addXtmlMarkers(), or train the model ` +
        'with model.template set to xtml.',
    );
  });
  const controls = [...Object.values(XTML_MARKERS), ...TOOL_TAGS];
  const tokenizer = loadTokenizer(directory, withoutPrefixSpace(file), controls.join(''));
  const newTokens = [
    { id: markers.open, like: tokenizer.encode('<') },
    { id: markers.close, like: tokenizer.encode('</') },
    { id: markers.separator, like: tokenizer.encode('>') },
    { id: markers.endOfMessage, like: endIds },
  ].filter(({ id }) => added.includes(id));
  return {
    ...createXtmlFormat(tokenizer, markers, thinking),
    ...(!endIds.includes(markers.endOfMessage) && { unfamiliarEnd: XTML_MARKERS.endOfMessage }),
    ...(newTokens.length > 0 && { newTokens }),
  };
}

/** Loads XTML over the tokenizer of a Hugging Face model folder. */
export async function loadXtmlFormat(directory: string, options: XtmlOptions = {}): Promise<XtmlFormat> {
  const [tokenizer, endIds] = await Promise.all([readTokenizerFile(directory), readEndIds(directory)]);
  return xtmlFormatOf(directory, { tokenizer, endIds }, options);
}
