/**
 * XTML as a chat template, which an exported model carries for transformers and the servers built on it.
 *
 * This package never runs it, since flat text cannot keep a marker apart from its spelling. It only reads the header,
 * which says that the model speaks XTML.
 */
import { EFFORTS } from '@temperkit/core';
import { IN_CALL_ORDER } from '../call-order-jinja.ts';
import type { Segment } from './elements.ts';
import { declareTools, stateEffort } from './options.ts';

const HEADER = '{#- temperkit XTML, format 1 -#}';
const INSTRUCT = '{%- set thinking = false -%}';

const flat = (segments: readonly Segment[]): string => segments.map(({ text }) => text).join('');

const BODY = `{%- set thinks = thinking is not defined or thinking -%}
{%- macro attribute(key, value) -%}
  {{- ' ' + key + '="' + (value | string | replace('&', '&amp;') | replace('"', '&quot;')) + '"' -}}
{%- endmacro -%}
{%- macro element(name, attributes, body) -%}
  {{- '<|open|>' + name + attributes + '<|sep|>' + body + '<|close|>' + name + '<|sep|>' -}}
{%- endmacro -%}
{%- macro type_of(value) -%}
  {%- if value is string -%}string{%- elif value is none -%}null{%- elif value is boolean -%}boolean
  {%- elif value is number -%}number{%- elif value is mapping -%}object{%- else -%}array{%- endif -%}
{%- endmacro -%}
{#- llama.cpp's tojson cannot sort keys. -#}
{%- macro canonical(value) -%}
  {%- if value is mapping -%}
    {{- '{' -}}
    {%- for key, item in value | dictsort(true) -%}{{- ('' if loop.first else ',') ~ (key | tojson) ~ ':' ~ canonical(item) -}}{%- endfor -%}
    {{- '}' -}}
  {%- elif value is iterable and value is not string -%}
    {{- '[' -}}{%- for item in value -%}{{- ('' if loop.first else ',') ~ canonical(item) -}}{%- endfor -%}{{- ']' -}}
  {%- else -%}{{- value | tojson -}}
  {%- endif -%}
{%- endmacro -%}
{%- macro arguments_of(called) -%}
  {%- if called.arguments is not mapping -%}{{- raise_exception('Give the arguments of a call as an object.') -}}{%- endif -%}
  {%- for key, value in called.arguments | items -%}
    {{- element('argument', attribute('key', key) + attribute('type', type_of(value)), value if value is string else value | tojson) -}}
  {%- endfor -%}
{%- endmacro -%}
{%- if tools -%}
  {{- before_tools + canonical(tools) + after_tools -}}
{%- endif -%}
{%- if thinks and thinking_effort -%}{{- efforts[thinking_effort] -}}{%- endif -%}
{%- set last = namespace(calls=[], results=0) -%}
{%- for message in messages -%}
  {{- '<|open|>message' + attribute('role', message.role) -}}
  {%- if message.role == 'tool' -%}
    {{- attribute('tool', message.name or last.calls[last.results].function.name) + attribute('index', last.results + 1) -}}
    {%- set last.results = last.results + 1 -%}
  {%- elif message.name -%}{{- attribute('name', message.name) -}}
  {%- endif -%}
  {{- '<|sep|>' -}}
  {%- if message.role == 'assistant' -%}
    {%- set last.calls = message.tool_calls or [] -%}
    {%- set last.results = 0 -%}
    {%- set thought = message.reasoning_content or '' -%}
    {%- if thinks -%}{{- element('think', '', thought if thought | trim else '') -}}{%- endif -%}
    {{- element('response', '', message.content or '') -}}
    {%- if message.tool_calls -%}
      {{- '<|open|>tools<|sep|>' -}}
      {%- for item in message.tool_calls -%}
        {{- element('call', attribute('tool', item.function.name) + attribute('index', loop.index), arguments_of(item.function)) -}}
      {%- endfor -%}
      {{- '<|close|>tools<|sep|>' -}}
    {%- endif -%}
  {%- else -%}{{- message.content -}}
  {%- endif -%}
  {{- '<|close|>message<|sep|><|end_of_msg|>' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}
  {{- '<|open|>message role="assistant"<|sep|><|open|>' + ('think' if thinks else 'response') + '<|sep|>' -}}
{%- endif -%}
`;

export function xtmlTemplate(thinking: boolean): string {
  const [before, after] = flat(declareTools([], 'first')).split('[]');
  const efforts = Object.fromEntries(EFFORTS.map((effort) => [effort, flat(stateEffort(effort))]));
  const constants = Object.entries({ before_tools: before, after_tools: after, efforts }).map(
    ([name, value]) => `{%- set ${name} = ${JSON.stringify(value)} -%}`,
  );
  return [HEADER, ...(thinking ? [] : [INSTRUCT]), ...constants, IN_CALL_ORDER, BODY].join('\n');
}

/** The mode of a template that `xtmlTemplate` wrote. Undefined for any other template. */
export function readXtmlTemplate(source: string): { thinking: boolean } | undefined {
  return source.startsWith(HEADER) ? { thinking: !source.includes(INSTRUCT) } : undefined;
}
