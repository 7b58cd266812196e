/**
 * What `teachTools` does, in Jinja: it rewrites `messages` and `tools` for the template that follows.
 * It keeps to what transformers, llama.cpp and @huggingface/jinja all run.
 */
import { IN_CALL_ORDER } from '../call-order-jinja.ts';
import { RESULT_CLOSE, RESULT_OPEN } from '../tool-tags.ts';
import { declareToolsInJinja, type ToolDeclaration } from './declaration.ts';
import { ARGUMENTS_SLOT, NAME_SLOT, SLOTS, type ToolSupport } from './support.ts';

const quote = (text: string): string => JSON.stringify(text);

/**
 * Text is kept as it is, and an object is compact, as it is when a data file is read. llama.cpp tries a template on
 * `{"arg": "value"}`, and if the template reads that object, it parses the text of every call, whose spelling is then lost.
 * So that one object is written without being read.
 */
const ARGUMENTS = `{%- macro temperkit_arguments(given) -%}
  {%- if given is string -%}{{- given -}}
  {%- elif given == {'arg': 'value'} -%}{{- '{"arg":"value"}' -}}
  {%- else -%}{{- given | tojson(separators=[',', ':']) -}}
  {%- endif -%}
{%- endmacro -%}`;

function writeTurns({ calls: style, writesResults }: ToolSupport): string {
  const slots = new Map([
    [NAME_SLOT, '(item.function.name | tojson)'],
    [ARGUMENTS_SLOT, 'temperkit_arguments(item.function.arguments or {})'],
  ]);
  const block = style.block
    .split(SLOTS)
    .map((part) => slots.get(part) ?? quote(part))
    .join(' ~ ');
  const wraps = writesResults ? 'false' : "message.role == 'tool' and (tools or temperkit.called)";
  return `{%- set temperkit = namespace(turns=[], text='', called=false, merging=false) -%}
{%- for message in messages -%}
  {%- set wraps = ${wraps} -%}
  {%- set turn = message -%}
  {%- if message.role == 'assistant' -%}{%- set temperkit.called = message.tool_calls -%}{%- endif -%}
  {%- if message.role == 'assistant' and message.tool_calls -%}
    {%- set temperkit.text = (message.content ~ ${quote(style.afterText)}) if message.content else ${quote(style.lead)} -%}
    {%- for item in message.tool_calls -%}
      {%- set temperkit.text = temperkit.text ~ ${block} ~ (${quote(style.trail)} if loop.last else ${quote(style.between)}) -%}
    {%- endfor -%}
    {%- set turn = {'role': 'assistant', 'content': temperkit.text, 'name': message.name} -%}
    {%- if message.reasoning_content is string -%}
      {%- set turn = {'role': 'assistant', 'content': temperkit.text, 'name': message.name, 'reasoning_content': message.reasoning_content} -%}
    {%- endif -%}
  {%- elif wraps -%}
    {%- set turn = {'role': 'user', 'content': ${quote(`${RESULT_OPEN}\n`)} ~ message.content ~ ${quote(`\n${RESULT_CLOSE}`)}} -%}
  {%- endif -%}
  {%- if temperkit.merging and turn.role == 'user' -%}
    {%- set temperkit.turns = temperkit.turns[:-1] + [{'role': 'user', 'content': temperkit.turns[-1].content ~ '\\n' ~ turn.content}] -%}
  {%- else -%}
    {%- set temperkit.turns = temperkit.turns + [turn] -%}
    {%- set temperkit.merging = wraps -%}
  {%- endif -%}
{%- endfor -%}
{%- set messages = temperkit.turns -%}`;
}

export const toolsInJinja = (support: ToolSupport, declaration: ToolDeclaration = 'schemas'): string =>
  [IN_CALL_ORDER, ARGUMENTS, writeTurns(support), ...(support.declares ? [] : [declareToolsInJinja(declaration)])].join(
    '\n',
  );
