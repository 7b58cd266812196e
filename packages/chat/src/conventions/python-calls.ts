/** `<|tool_call_start|>[add(a=1, b='x'), …]<|tool_call_end|>`: LFM2. Some of its templates quote a string without escaping it. */
import { type Literal, matchAt, readLiteral } from '../python/literal.ts';
import { dumps, type Value } from '../python/values.ts';
import { PYTHON_CLOSE, PYTHON_OPEN } from '../tool-tags.ts';
import { type Call, type Convention, readTagged, startOfTag } from './convention.ts';
import { soundJsonEnd } from './json-call.ts';

type ReadValue = (text: string, from: number) => Literal | undefined;

const NAME = /\s*[[,]?\s*([^\s()[\],'"]+)\(/y;
const KEY = /\s*([^\s=,()[\]{}'"][^=,()\n'"]*?)\s*=/y;
const END = /\s*\)/y;
/** With no escapes, a quotation mark ends a string only where the next argument, the next call or the end follows. */
const BARE_STRING = /\s*(['"])(.*?)\1(?=,\s*[^\s=,()'"]+=|\)(?:,\s*[^\s()'",]+\(|\]?\s*(?:<\|tool_call_end\|>|$)))/sy;

const readBare: ReadValue = (text, from) => {
  const [whole, , value = ''] = matchAt(BARE_STRING, text, from) ?? [];
  return whole === undefined ? readLiteral(text, from) : { value, end: from + whole.length };
};

/** From after a call's opening bracket to after its closing one. One JSON object stands for all the arguments. */
function readArguments(text: string, from: number, readValue: ReadValue): { json: string; end: number } | undefined {
  const values = new Map<string, Value>();
  const objectEnd = text[from] === '{' ? soundJsonEnd(text, from) : undefined;
  for (let place = objectEnd ?? from; ; ) {
    const end = matchAt(END, text, place);
    if (end) return { json: objectEnd ? text.slice(from, objectEnd) : dumps(values), end: place + end[0].length };
    const [head, key = ''] = (!objectEnd && matchAt(KEY, text, place)) || [];
    const literal = head === undefined ? undefined : readValue(text, place + head.length);
    const comma = literal && matchAt(/\s*,|(?=\s*\))/y, text, literal.end);
    if (!literal || !comma) return undefined;
    values.set(key, literal.value);
    place = literal.end + comma[0].length;
  }
}

/** The first call that is not sound takes the rest of the list, and then there is no `end`. */
function readList(text: string, from: number, readValue: ReadValue): { calls: Call[]; end?: number } {
  const calls: Call[] = [];
  for (let place = from; ; ) {
    const [head, name = ''] = matchAt(NAME, text, place) ?? [];
    if (head === undefined) return { calls, end: place };
    const read = readArguments(text, place + head.length, readValue);
    if (!read) {
      const rest = text.slice(place + head.length).replace(/\)\]\s*$/, '');
      return { calls: rest.trim() === '' ? calls : [...calls, { name, arguments: rest }] };
    }
    calls.push({ name, arguments: read.json });
    place = read.end;
  }
}

const reading = (readValue: ReadValue): Convention => ({
  read: (reply) =>
    readTagged(reply, {
      open: PYTHON_OPEN,
      close: PYTHON_CLOSE,
      soundEnd: (text, inside) => readList(text, inside, readValue).end,
      read: (body) => readList(body, 0, readValue).calls,
    }),
  start: (response) => startOfTag(response, PYTHON_OPEN),
  aroundKey: ['', '=0'],
});

export const barePythonCalls: Convention = reading(readBare);

export const pythonCalls: Convention = {
  ...reading(readLiteral),
  jinja: `{{- text ~ '${PYTHON_OPEN}[' -}}
{%- for item in calls -%}
  {{- item.function.name ~ '(' -}}
  {%- if item.function.arguments is string -%}{{- item.function.arguments -}}
  {%- else -%}
    {%- for key, value in item.function.arguments | items -%}
      {{- key ~ '=' ~ ('None' if value is none else 'True' if value is true else 'False' if value is false else value | tojson) -}}
      {{- '' if loop.last else ', ' -}}
    {%- endfor -%}
  {%- endif -%}
  {{- ')]${PYTHON_CLOSE}' if loop.last else '), ' -}}
{%- endfor -%}`,
  isAskedFor: (_prompt, isToken) => isToken(PYTHON_OPEN),
};
