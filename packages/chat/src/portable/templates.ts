import { loadChatFormat, loadTemplate } from '../load.ts';
import { readModelFiles } from '../model-files.ts';
import { isXtml } from '../xtml/format.ts';
import { whenAsked, withEffort } from './effort.ts';
import { framingOf } from './framing.ts';
import { ollamaTemplate } from './ollama.ts';
import { selfContained } from './preamble.ts';

/** A model's chat format for programs that cannot add the effort themselves. */
export interface PortableChat {
  /** The model's template, which also reads `reasoning_effort`. */
  chatTemplate: string;
  /** The lines of an Ollama Modelfile after its `FROM`. There the effort is `think`, for a model that was trained on efforts. */
  modelfile: string;
  stopTokens: readonly number[];
  startToken?: number;
}

const XTML_TAGS = ['<|open|>think<|sep|>', '<|close|>think<|sep|><|open|>response<|sep|>'] as const;
const XTML_STOP = '<|close|>response';
const XTML_DIAL = "{%- if effort in ['low', 'high', 'max'] -%}{%- set thinking_effort = effort -%}{%- endif -%}";

export async function portableChat(directory: string): Promise<PortableChat> {
  const [format, files] = await Promise.all([loadChatFormat(directory), readModelFiles(directory, {})]);
  const { tokenizer, stopTokens } = format;
  const framing = framingOf(format);
  const loaded = isXtml(format) ? undefined : loadTemplate(directory, files);
  const stops = [...stopTokens.map((token) => tokenizer.decode([token])), ...(isXtml(format) ? [XTML_STOP] : [])];
  const lines = [
    `TEMPLATE """${ollamaTemplate(framing, loaded?.template.thinkTags ?? XTML_TAGS, files.efforts)}"""`,
    ...stops.map((stop) => `PARAMETER stop """${stop}"""`),
    // Ollama's default penalises the digits that working repeats.
    'PARAMETER repeat_penalty 1',
  ];
  const { source } = files.template;
  return {
    chatTemplate: loaded ? selfContained(loaded, withEffort(format, loaded, source)) : whenAsked(XTML_DIAL, source),
    modelfile: `${lines.join('\n')}\n`,
    stopTokens,
    startToken: files.tokenizer.added_tokens.find(({ content }) => content === files.namedTokens.bos_token)?.id,
  };
}
