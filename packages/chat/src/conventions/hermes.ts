/** `<tool_call>{"name": "add", "arguments": {"a": 1}}</tool_call>`: Hermes, Qwen2.5, Qwen3, Granite 4 and SmolLM3. */
import { CALL_CLOSE, CALL_OPEN } from '../tool-tags.ts';
import { type Convention, readTagged, startOfTag } from './convention.ts';
import { AROUND_JSON_KEY, jsonCallInJinja, readJsonCall, soundJsonEnd } from './json-call.ts';

export const hermes: Convention = {
  read: (reply) =>
    readTagged(reply, { open: CALL_OPEN, close: CALL_CLOSE, soundEnd: soundJsonEnd, read: readJsonCall }),
  start: (response) => startOfTag(response, CALL_OPEN),
  gap: /\n$/,
  aroundKey: AROUND_JSON_KEY,
  jinja: `{{- text -}}
{%- for item in calls -%}
  {{- ('\\n' if text or not loop.first else '') ~ '${CALL_OPEN}\\n' ~ ${jsonCallInJinja('arguments')} ~ '\\n${CALL_CLOSE}' -}}
{%- endfor -%}`,
  isAskedFor: (prompt) => prompt.includes(CALL_OPEN) && prompt.includes('"arguments"'),
};
