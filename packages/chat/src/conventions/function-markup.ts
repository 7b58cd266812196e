/**
 * `<tool_call><function=add><parameter=a>1</parameter></function></tool_call>`, a tag or a value on each line: Qwen3-Coder
 * and Qwen3.5. Values are not escaped, so a closing tag counts only where the next tag follows it.
 */
import type { ToolSpec } from '@temperkit/core';
import { matchAt } from '../python/literal.ts';
import { dumps, type Value } from '../python/values.ts';
import { CALL_CLOSE, CALL_OPEN } from '../tool-tags.ts';
import { type Call, type Convention, readTagged, startOfTag } from './convention.ts';
import { typedValue } from './typed-value.ts';

const HEAD = /\s*<function=([^>\n]+)>\n?/y;
const PARAMETER =
  /\s*<parameter=([^>\n]*)>\n?(.*?)\n?<\/parameter>(?=\s*(?:<parameter=[^>\n]*>|<\/function>\s*(?:<\/?tool_call>|$)))/sy;
const TAIL = /\s*<\/function>/y;

/** The parameters of a function that is whole, and where it ends. */
function readParameters(text: string, from: number): { written: [string, string][]; end: number } | undefined {
  const written: [string, string][] = [];
  for (let place = from; ; ) {
    const [whole, key = '', value = ''] = matchAt(PARAMETER, text, place) ?? [];
    if (whole === undefined) {
      const tail = matchAt(TAIL, text, place);
      return tail ? { written, end: place + tail[0].length } : undefined;
    }
    written.push([key, value]);
    place += whole.length;
  }
}

function soundEnd(text: string, inside: number): number | undefined {
  const head = matchAt(HEAD, text, inside);
  const end = head ? readParameters(text, inside + head[0].length)?.end : undefined;
  // A value that was left open would run on into the next call.
  return end !== undefined && !/<\/tool_call>\s*<tool_call>\s*<function=/.test(text.slice(inside, end))
    ? end
    : undefined;
}

function readCall(body: string, tools: readonly ToolSpec[]): Call[] {
  const [head = '', name] = matchAt(HEAD, body, 0) ?? [];
  if (name === undefined) return [];
  const parameters = readParameters(body, head.length);
  if (!parameters) {
    const text = body.slice(head.length).replace(/<\/function>\s*$/, '');
    return text.trim() === '' ? [] : [{ name, arguments: text }];
  }
  const schema = tools.find((tool) => tool.function.name === name)?.function.parameters;
  const values = parameters.written.map(([key, text]): [string, Value] => [key, typedValue(text, key, schema)]);
  return [{ name, arguments: dumps(new Map(values)) }];
}

export const functionMarkup: Convention = {
  read: (reply, tools) =>
    readTagged(reply, { open: CALL_OPEN, close: CALL_CLOSE, soundEnd, read: (body) => readCall(body, tools) }),
  start: (response) => startOfTag(response, CALL_OPEN),
  gap: /\n{1,2}$/,
  aroundKey: ['<parameter=', '>\n0\n</parameter>\n'],
};
