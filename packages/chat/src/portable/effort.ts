/** Jinja that puts the effort's sentence where `addEffort` does: after the system message, or after the template's default one. */
import type { Message, ToolSpec } from '@temperkit/core';
import { EFFORT_SENTENCES } from '../effort.ts';
import type { ChatFormat } from '../format.ts';
import type { LoadedTemplate } from '../template-format.ts';

const SYSTEM = 'temperkitsystemtext';
const TOOL: ToolSpec = { type: 'function', function: { name: 'f', description: 'a', parameters: { type: 'object' } } };
const QUESTION: Message = { role: 'user', content: 'a' };
export const PUNCTUATION = '.,:;!?)]}>"*`';

/** Jinja that runs `dial`, with `effort` set, if a request names one. A template's own use of that name was not trained. */
export const whenAsked = (dial: string, source: string): string => `{%- if reasoning_effort is defined -%}
{%- set effort = 'high' if reasoning_effort == 'medium' else reasoning_effort -%}
${dial}${source.includes('reasoning_effort') ? '\n{%- set reasoning_effort = temperkit_undefined -%}' : ''}
{%- endif %}
${source}`;

/** What stands before the sentence. The gap depends on the system message's end, which may share a token with what follows. */
function leadsOf(format: ChatFormat, tools: ToolSpec[]): Record<'standing' | 'word' | 'mark', string> {
  const beforeSentence = (...system: string[]): string => {
    const messages: Message[] = [...system.map((content) => ({ role: 'system', content }) as const), QUESTION];
    const [text = ''] = format.tokenizer
      .decode(format.prompt(messages, { tools, effort: 'low' }).tokens)
      .split(EFFORT_SENTENCES.low);
    return text;
  };
  const [opening = '', word = ''] = beforeSentence(SYSTEM).split(SYSTEM);
  const [, mark = ''] = beforeSentence(`${SYSTEM}.`).split(`${SYSTEM}.`);
  const alone = beforeSentence();
  return { standing: alone.startsWith(opening) ? alone.slice(opening.length) : '', word, mark };
}

/** `source`, made to read `reasoning_effort`. */
export function withEffort(format: ChatFormat, { template, native }: LoadedTemplate, source: string): string {
  // Tools that the template does not declare are part of the system message by now.
  const [plain, withTools] = [leadsOf(format, []), leadsOf(format, native ? [TOOL] : [])];
  const { standing } = plain;
  // A template may edit a system message, as SmolLM3's does, so its own cannot be handed back to it.
  const takesItsOwn = template.renderPrompt([{ role: 'system', content: `${standing}a` }, QUESTION]).includes(standing);
  const withoutSystem = takesItsOwn
    ? "{%- set messages = [{'role': 'system', 'content': leads.standing + sentences[effort]}] + messages -%}"
    : '{%- set temperkit_effort = sentences[effort] -%}';
  const dial = `{%- set sentences = ${JSON.stringify(EFFORT_SENTENCES)} -%}
{%- set leads = ${JSON.stringify(withTools)} if tools else ${JSON.stringify(plain)} -%}
{%- if effort in sentences and messages[0].role == 'system' -%}
  {%- set end = messages[0].content[-1:] | trim -%}
  {%- set gap = '' if not end else leads.mark if end in ${JSON.stringify(PUNCTUATION)} else leads.word -%}
  {%- set messages = [{'role': 'system', 'content': messages[0].content + gap + sentences[effort]}] + messages[1:] -%}
{%- elif effort in sentences -%}
  ${withoutSystem}
{%- endif -%}`;
  if (takesItsOwn) return whenAsked(dial, source);
  const { tokens, effortRange = [] } = format.prompt([QUESTION], { effort: 'low' });
  const [before = '', after = ''] = format.tokenizer.decode(tokens.slice(...effortRange)).split(EFFORT_SENTENCES.low);
  const [own, lead, trail] = [standing.slice(0, standing.length - before.length), before, after].map((text) =>
    JSON.stringify(text),
  );
  // llama.cpp's `replace` takes no count.
  const parts = `temperkit_prompt.split(${own})`;
  const stated = `${parts}[0] ~ ${own} ~ ${lead} ~ temperkit_effort ~ ${trail} ~ (${parts}[1:] | join(${own}))`;
  const captured = `{% set temperkit_prompt %}\n${source.replace(/\n$/, '')}{% endset %}`;
  return whenAsked(
    dial,
    `${captured}{{- (${stated}) if temperkit_effort and ${own} in temperkit_prompt else temperkit_prompt -}}`,
  );
}
