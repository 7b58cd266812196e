/** A tag, then `[{"name": "add", "arguments": {"a": 1}}, …]`: Granite 3, and Mistral 7B v0.3 and Nemo, which add an `id`. */
import { matchAt } from '../python/literal.ts';
import { GRANITE_CALLS } from '../tool-tags.ts';
import { type Call, type Convention, readTagged, startOfTag } from './convention.ts';
import { AROUND_JSON_KEY, jsonCallInJinja, readJsonCall, soundJsonEnd } from './json-call.ts';

/** The first call that is not sound takes the rest of the list, since nothing shows where it ends. */
function readList(body: string): Call[] {
  const calls: Call[] = [];
  for (let place = 0; place < body.length; ) {
    const from = place + (matchAt(/\s*[[,]?\s*/y, body, place)?.[0].length ?? 0);
    const end = soundJsonEnd(body, from);
    if (end === undefined) {
      const rest = body.slice(from).trimEnd();
      const isClosed = /\}\s*\]$/.test(rest);
      return [...calls, ...readJsonCall(isClosed ? rest.slice(0, -1) : body.slice(from), isClosed)];
    }
    calls.push(...readJsonCall(body.slice(from, end), true));
    place = end;
  }
  return calls;
}

export const callList = (open: string): Convention => ({
  read: (reply) => readTagged(reply, { open, soundEnd: soundJsonEnd, read: readList }),
  start: (response) => startOfTag(response, open),
  aroundKey: AROUND_JSON_KEY,
});

export const granite: Convention = {
  ...callList(GRANITE_CALLS),
  jinja: `{{- text ~ '${GRANITE_CALLS}[' -}}
{%- for item in calls -%}{{- ${jsonCallInJinja('arguments')} ~ (']' if loop.last else ', ') -}}{%- endfor -%}`,
  isAskedFor: (prompt) => prompt.includes(GRANITE_CALLS),
};
