/**
 * `{"name": "add", "parameters": {"a": 1}}` as the whole response: Llama 3.1 and later. No tag marks it, so JSON that lacks
 * either key, or that follows text, is an answer. The models part several calls with a semicolon.
 */
import { readMembers } from '../json-text.ts';
import { matchAt, skipSpace } from '../python/literal.ts';
import type { Call, Convention } from './convention.ts';
import { AROUND_JSON_KEY, jsonCallInJinja, readJsonCall, soundJsonEnd } from './json-call.ts';

/** The models may write it before a call, though the template does not. */
const PYTHON_TAG = '<|python_tag|>';

const hasArguments = (object: string): boolean =>
  readMembers(object)?.some(([key, value]) => (key === 'parameters' || key === 'arguments') && value !== '') ?? true;

export const llama: Convention = {
  read({ text, placesOf }) {
    const start = skipSpace(text, 0);
    const calls: Call[] = [];
    let end = placesOf(PYTHON_TAG).includes(start) ? start + PYTHON_TAG.length : start;
    for (;;) {
      const from = end + (matchAt(calls.length > 0 ? /[\s;]*/y : /\s*/y, text, end)?.[0].length ?? 0);
      const to = soundJsonEnd(text, from) ?? text.length;
      const object = text.slice(from, to);
      const [call] = hasArguments(object) ? readJsonCall(object, object.trimEnd().endsWith('}')) : [];
      if (!call) return calls.length > 0 ? [{ start: 0, end, calls }] : [];
      calls.push({ name: call.name, arguments: call.arguments });
      end = to;
    }
  },
  start(response, isFirst) {
    if (!isFirst) return response.length;
    const opening = response.trimStart();
    return opening.startsWith('{') || PYTHON_TAG.startsWith(opening.slice(0, PYTHON_TAG.length)) ? 0 : response.length;
  },
  aroundKey: AROUND_JSON_KEY,
  jinja: `{%- for item in calls -%}{{- ('' if loop.first else '; ') ~ ${jsonCallInJinja('parameters')} -}}{%- endfor -%}`,
};
