/** Jinja that goes before a template, and undoes what llama.cpp's server would change in its prompts. */
import { IN_CALL_ORDER } from '../call-order-jinja.ts';
import { TRIMMED_BEFORE_CALLS } from '../conventions/adapter.ts';
import type { Convention } from '../conventions/convention.ts';
import { mistral } from '../conventions/mistral.ts';
import { FIXED_DATE } from '../date.ts';
import type { ChatFormat } from '../format.ts';

export function forLlamaCpp(source: string, format: ChatFormat, convention?: Convention): string {
  const promptOf = (each = format): string => String(each.prompt([{ role: 'user', content: 'a' }]).tokens);
  const thinksUnasked = promptOf() === promptOf(format.withVariables?.({ enable_thinking: true }));
  const lines = [
    // For a Mistral's source without this word, it turns each text into a list, which no preamble expects.
    convention === mistral && '{#- [CALL_ID] -#}',
    !source.includes(IN_CALL_ORDER) && IN_CALL_ORDER,
    // It returns the line break before a call as part of the text, and a client sends that back.
    TRIMMED_BEFORE_CALLS,
    // It sets these two by itself.
    source.includes('date_string') && `{%- set date_string = '${FIXED_DATE}' -%}`,
    !thinksUnasked && '{%- set enable_thinking = temperkit_undefined -%}',
  ];
  return [...lines.filter(Boolean), source].join('\n');
}
