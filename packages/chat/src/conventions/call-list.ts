/** A tag, then `[{"name": "add", "arguments": {"a": 1}}, …]`: Granite 3, and Mistral 7B v0.3 and Nemo, which add an `id`. */
import { matchAt } from '../python/literal.ts';
import { CALL_OPEN, GRANITE_CALLS } from '../tool-tags.ts';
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

/** A reply's lists are those of the first tag that opens any. */
export const callList = (...tags: string[]): Convention => ({
  read: (reply) =>
    tags
      .map((open) => readTagged(reply, { open, soundEnd: soundJsonEnd, read: readList }))
      .find(({ length }) => length > 0) ?? [],
  start: (response) => Math.min(...tags.map((tag) => startOfTag(response, tag))),
  aroundKey: AROUND_JSON_KEY,
});

/** Its template asks for its own token, and Granite 3.1 often spells `<tool_call>` instead. */
export const granite: Convention = {
  ...callList(GRANITE_CALLS, CALL_OPEN),
  jinja: `{{- text ~ '${GRANITE_CALLS}[' -}}
{%- for item in calls -%}{{- ${jsonCallInJinja('arguments')} ~ (']' if loop.last else ', ') -}}{%- endfor -%}`,
  isAskedFor: (prompt) => prompt.includes(GRANITE_CALLS),
};
