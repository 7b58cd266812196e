import { EFFORT_SENTENCES } from '../effort.ts';
import { loadChatFormat, loadTemplate } from '../load.ts';
import { readModelFiles } from '../model-files.ts';
import { THINK_CLOSE, THINK_OPEN } from '../thinking.ts';
import { isXtml } from '../xtml/format.ts';
import { type Framing, framingOf } from './framing.ts';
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
const EFFORT = "{%- set effort = 'high' if reasoning_effort == 'medium' else reasoning_effort -%}";

/** Puts the effort's sentence where `addEffort` does: after the system message, or after the template's default one. */
function effortInSystem({ opening }: Framing): string {
  const [beforeSystem = ''] = opening(null, true);
  const [beforeSentence = ''] = opening('low', false).join('').split(EFFORT_SENTENCES.low);
  const standing = beforeSentence.slice(beforeSystem.length);
  return `{%- set sentences = ${JSON.stringify(EFFORT_SENTENCES)} -%}
{%- if effort in sentences and messages[0].role == 'system' -%}
  {%- set gap = '\\n' if messages[0].content[-1:] | trim else '' -%}
  {%- set messages = [{'role': 'system', 'content': messages[0].content + gap + sentences[effort]}] + messages[1:] -%}
{%- elif effort in sentences -%}
  {%- set messages = [{'role': 'system', 'content': ${JSON.stringify(standing)} + sentences[effort]}] + messages -%}
{%- endif -%}`;
}

export async function portableChat(directory: string): Promise<PortableChat> {
  const [format, files] = await Promise.all([loadChatFormat(directory), readModelFiles(directory, {})]);
  const { tokenizer, stopTokens } = format;
  const framing = framingOf(format);
  const dial = isXtml(format)
    ? "{%- if effort in ['low', 'high', 'max'] -%}{%- set thinking_effort = effort -%}{%- endif -%}"
    : effortInSystem(framing);
  const stops = [...stopTokens.map((token) => tokenizer.decode([token])), ...(isXtml(format) ? [XTML_STOP] : [])];
  const lines = [
    `TEMPLATE """${ollamaTemplate(framing, isXtml(format) ? XTML_TAGS : [THINK_OPEN, THINK_CLOSE], files.efforts)}"""`,
    ...stops.map((stop) => `PARAMETER stop """${stop}"""`),
    // Ollama's default penalises the digits that working repeats.
    'PARAMETER repeat_penalty 1',
  ];
  const source = `{%- if reasoning_effort is defined -%}\n${EFFORT}\n${dial}\n{%- endif %}\n${files.template.source}`;
  return {
    chatTemplate: isXtml(format) ? source : selfContained(loadTemplate(directory, files), source),
    modelfile: `${lines.join('\n')}\n`,
    stopTokens,
    startToken: files.tokenizer.added_tokens.find(({ content }) => content === files.namedTokens.bos_token)?.id,
  };
}
