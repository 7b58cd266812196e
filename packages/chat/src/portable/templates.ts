import { at } from '@temperkit/core';
import { loadChatFormat, loadTemplate } from '../load.ts';
import { readModelFiles } from '../model-files.ts';
import type { MarkupTokenizer } from '../tokenizer.ts';
import { isXtml } from '../xtml/format.ts';
import { whenAsked, withEffort } from './effort.ts';
import type { Prompter } from './framing.ts';
import { forLlamaCpp } from './llama-cpp.ts';
import { ollamaLines } from './ollama.ts';
import { selfContained } from './preamble.ts';

/** A model's chat format for programs that cannot add the effort themselves. */
export interface PortableChat {
  /** The model's template, which also reads `reasoning_effort`. */
  chatTemplate: string;
  /** The lines of an Ollama Modelfile after its `FROM`. There the effort is `think`, for a model that was trained on efforts. */
  modelfile: string;
  stopTokens: readonly number[];
  startToken?: number;
  /** False under XTML, which does without the space that some tokenizers put before a text. */
  spacePrefix: boolean;
  /** Whether to decode greedily where a request names no temperature. */
  greedy: boolean;
}

const XTML_TAGS = ['<|open|>think<|sep|>', '<|close|>think<|sep|><|open|>response<|sep|>'] as const;
const XTML_STOP = '<|close|>response';
const XTML_DIAL = "{%- if effort in ['low', 'high', 'max'] -%}{%- set thinking_effort = effort -%}{%- endif -%}";

/** Decodes to the text that gives these ids, and so without the space that some tokenizers put after each control token. */
function sourceReader({ decode, encodeMarkup, isControl }: MarkupTokenizer, end: number): (tokens: number[]) => string {
  if (!decode([end, ...encodeMarkup('a', { inside: true })]).endsWith(' a')) return decode;
  return (tokens) => {
    const starts = [0, ...tokens.flatMap((token, index) => (isControl(token) ? [index + 1] : []))];
    return starts.map((start, index) => decode(tokens.slice(start, starts[index + 1]))).join('');
  };
}

export async function portableChat(directory: string): Promise<PortableChat> {
  const [format, files] = await Promise.all([loadChatFormat(directory), readModelFiles(directory, {})]);
  const { tokenizer, stopTokens } = format;
  const loaded = isXtml(format) ? undefined : loadTemplate(directory, files);
  const stops = [...stopTokens.map((token) => tokenizer.decode([token])), ...(isXtml(format) ? [XTML_STOP] : [])];
  const decode = loaded ? sourceReader(loaded.tokenizer, at(stopTokens, 0)) : tokenizer.decode;
  const prompt: Prompter = (messages, tools, effort) => decode(format.prompt(messages, { tools, effort }).tokens);
  const lines = [
    ...ollamaLines(prompt, loaded?.template.thinkTags ?? XTML_TAGS, files.efforts),
    ...stops.map((stop) => `PARAMETER stop """${stop}"""`),
    // Ollama's default penalises the digits that working repeats.
    'PARAMETER repeat_penalty 1',
    ...(files.greedy ? ['PARAMETER temperature 0'] : []),
  ];
  const { source } = files.template;
  return {
    chatTemplate: loaded
      ? forLlamaCpp(selfContained(loaded, withEffort(format, loaded, source)), format, loaded.native?.convention)
      : whenAsked(XTML_DIAL, source),
    modelfile: `${lines.join('\n')}\n`,
    stopTokens,
    greedy: files.greedy,
    spacePrefix: loaded !== undefined,
    startToken: files.tokenizer.added_tokens.find(({ content }) => content === files.namedTokens.bos_token)?.id,
  };
}
