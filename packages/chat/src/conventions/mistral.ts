/** `[TOOL_CALLS]add[ARGS]{"a": 1}` for each call, in some versions with `[CALL_ID]` and an id after the name: later Mistrals. */
import { matchAt } from '../python/literal.ts';
import { type Call, type Convention, readTagged, startOfTag } from './convention.ts';
import { AROUND_JSON_KEY, soundJsonEnd } from './json-call.ts';

export const MISTRAL_CALLS = '[TOOL_CALLS]';
const HEAD = /\s*([^\s[\]]+)\s*(?:\[CALL_ID\]\s*([^\s[\]]*)\s*)?\[ARGS\]/y;

function soundEnd(text: string, inside: number): number | undefined {
  const head = matchAt(HEAD, text, inside);
  return head ? soundJsonEnd(text, inside + head[0].length) : undefined;
}

function read(body: string): Call[] {
  const [head = '', name, id] = matchAt(HEAD, body, 0) ?? [];
  const text = body.slice(head.length);
  return name && text.trim() !== '' ? [{ name, arguments: text, ...(id && { id }) }] : [];
}

export const mistral: Convention = {
  read: (reply) => readTagged(reply, { open: MISTRAL_CALLS, soundEnd, read }),
  start: (response) => startOfTag(response, MISTRAL_CALLS),
  aroundKey: AROUND_JSON_KEY,
};
