/** How tools are declared under a template that declares none. A trained model knows these exact words. */

import { isRecord } from '@temperkit/core';
import { writeJson } from '../json-text.ts';
import { CALL_CLOSE, CALL_OPEN, RESULT_CLOSE, RESULT_OPEN } from '../tool-tags.ts';

/** `schemas` explains itself to a model that was not trained on it. `short` is a signature for each tool. */
export type ToolDeclaration = 'schemas' | 'short';

const SCHEMAS_OPENING = 'You can call these tools, given one a line with a JSON Schema of their arguments:\n<tools>';
const SCHEMAS_CLOSING = [
  '\n</tools>',
  'To call one, end your reply with a block like this, one for each call:',
  CALL_OPEN,
  '{"name": "the tool\'s name", "arguments": {"an argument": "its value"}}',
  CALL_CLOSE,
  `Each result comes back between ${RESULT_OPEN} and ${RESULT_CLOSE}, in the order of the calls.`,
].join('\n');
const SHORT_OPENING = `Call a tool as ${CALL_OPEN}{"name": ..., "arguments": {...}}${CALL_CLOSE}. The tools:`;

const SCALARS = ['string', 'integer', 'number', 'boolean'];

const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A string goes without saying. What is not a scalar keeps its schema, so that nothing of its shape is lost. */
function writeParameter(name: string, given: unknown, isRequired: boolean): string {
  const { type, enum: choices, description } = fieldsOf(given);
  const head = isRequired ? name : `${name}?`;
  if (!SCALARS.includes(String(type)) || typeof type !== 'string') return `${head}: ${writeJson(given, '"tools"')}`;
  const kind = choices ? listOf(choices).map((choice) => JSON.stringify(choice)) : type === 'string' ? [] : [type];
  return head + (kind.length > 0 ? `: ${kind.join('|')}` : '') + (description ? ` (${description})` : '');
}

function writeSignature(spec: string): string {
  const { name, description, parameters } = JSON.parse(spec).function;
  const { properties, required, $defs } = fieldsOf(parameters);
  const list = Object.entries(fieldsOf(properties)).map(([key, schema]) =>
    writeParameter(key, schema, listOf(required).includes(key)),
  );
  // Parameters that refer to definitions, or that list no properties, make sense only whole.
  const isWhole = parameters && ($defs || !properties);
  return `${name}(${isWhole ? writeJson(parameters, '"tools"') : list.join(', ')})${description ? `: ${description}` : ''}`;
}

/**
 * The system message with tools, each given as JSON. A short declaration comes first, so that prompts whose own text
 * differs, as by a date, still share it.
 */
export function declareTools(declaration: ToolDeclaration, specs: readonly string[], system?: string): string {
  const own = system === undefined ? [] : [system];
  return declaration === 'short'
    ? [[SHORT_OPENING, ...specs.map(writeSignature)].join('\n'), ...own].join('\n\n')
    : [...own, [SCHEMAS_OPENING, ...specs].join('\n') + SCHEMAS_CLOSING].join('\n\n');
}

const quote = (text: string): string => JSON.stringify(text);

/** Keys are read by subscript and after a test, since `items` and the like are also a mapping's methods. */
const SIGNATURE = `{%- macro temperkit_signature(tool) -%}
  {%- set schema = tool['parameters'] if 'parameters' in tool else {'properties': {}} -%}
  {{- tool['name'] ~ '(' -}}
  {%- if '$defs' in schema or 'properties' not in schema -%}{{- schema | tojson -}}
  {%- else -%}
    {%- for key in schema['properties'] -%}
      {%- set field = schema['properties'][key] -%}
      {{- key ~ ('' if 'required' in schema and key in schema['required'] else '?') -}}
      {%- if field is mapping and 'type' in field and field['type'] is string and field['type'] in ${JSON.stringify(SCALARS)} -%}
        {%- if 'enum' in field -%}
          {%- for choice in field['enum'] -%}{{- (': ' if loop.first else '|') ~ (choice | tojson) -}}{%- endfor -%}
        {%- elif field['type'] != 'string' -%}{{- ': ' ~ field['type'] -}}
        {%- endif -%}
        {%- if 'description' in field and field['description'] -%}{{- ' (' ~ field['description'] ~ ')' -}}{%- endif -%}
      {%- else -%}{{- ': ' ~ (field | tojson) -}}
      {%- endif -%}
      {%- if not loop.last -%}{{- ', ' -}}{%- endif -%}
    {%- endfor -%}
  {%- endif -%}
  {{- ')' ~ (': ' ~ tool['description'] if 'description' in tool and tool['description'] else '') -}}
{%- endmacro -%}
`;

/** `declareTools` in Jinja. It rewrites `messages` and `tools` for the template that follows. */
export function declareToolsInJinja(declaration: ToolDeclaration): string {
  const isShort = declaration === 'short';
  const parts = ['messages[0].content', 'temperkit.text'];
  return `${isShort ? SIGNATURE : ''}{%- if tools -%}
  {%- set temperkit.text = ${quote(isShort ? SHORT_OPENING : SCHEMAS_OPENING)} -%}
  {%- for tool in tools -%}{%- set temperkit.text = temperkit.text ~ '\\n' ~ ${isShort ? "temperkit_signature(tool['function'])" : '(tool | tojson)'} -%}{%- endfor -%}
  {%- set temperkit.text = temperkit.text ~ ${quote(isShort ? '' : SCHEMAS_CLOSING)} -%}
  {%- if messages[0].role == 'system' -%}
    {%- set messages = [{'role': 'system', 'content': ${(isShort ? parts.toReversed() : parts).join(" ~ '\\n\\n' ~ ")}}] + messages[1:] -%}
  {%- else -%}
    {%- set messages = [{'role': 'system', 'content': temperkit.text}] + messages -%}
  {%- endif -%}
{%- endif -%}
{%- set tools = none -%}`;
}

/** The declaration that a saved template's preamble writes, if any. */
export function declarationIn(preamble: string): ToolDeclaration | undefined {
  if (preamble.includes(quote(SHORT_OPENING))) return 'short';
  return preamble.includes(quote(SCHEMAS_OPENING)) ? 'schemas' : undefined;
}
