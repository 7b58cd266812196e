/**
 * A model was trained on what Python's Jinja prints. transformers.js's prints two things otherwise that published templates
 * use for tools: a list or a mapping under `string` (SmolLM3), and an empty one under `tojson(indent=…)` (Llama 3).
 */

const MACROS = String.raw`{%- macro temperkit_repr(value) -%}
  {%- if value is string -%}
    {%- set text = value.replace('\\', '\\\\').replace('\n', '\\n').replace('\r', '\\r').replace('\t', '\\t') -%}
    {{- ('"' ~ text ~ '"') if "'" in text and '"' not in text else ("'" ~ text.replace("'", "\\'") ~ "'") -}}
  {%- elif value is mapping -%}
    {{- '{' -}}
    {%- for key, item in value | items -%}
      {{- temperkit_repr(key) ~ ': ' ~ temperkit_repr(item) ~ ('' if loop.last else ', ') -}}
    {%- endfor -%}
    {{- '}' -}}
  {%- elif value is iterable -%}
    [{%- for item in value -%}{{- temperkit_repr(item) ~ ('' if loop.last else ', ') -}}{%- endfor -%}]
  {%- elif value is boolean -%}{{- 'True' if value else 'False' -}}
  {%- elif value is none -%}None
  {%- elif value is defined -%}{{- value -}}
  {%- endif -%}
{%- endmacro -%}
{%- macro temperkit_string(value) -%}{{- value if value is string else temperkit_repr(value) -}}{%- endmacro -%}
{%- macro temperkit_json(value, indent, margin) -%}
  {%- if value is string or not (value is mapping or value is iterable) or value | length == 0 -%}{{- value | tojson -}}
  {%- else -%}
    {{- '{' if value is mapping else '[' -}}
    {%- for item in value -%}
      {{- margin ~ indent ~ (((item | tojson) ~ ': ') if value is mapping else '') -}}
      {{- temperkit_json(value[item] if value is mapping else item, indent, margin ~ indent) ~ ('' if loop.last else ',') -}}
    {%- endfor -%}
    {{- margin ~ ('}' if value is mapping else ']') -}}
  {%- endif -%}
{%- endmacro %}
`;

const LITERAL = String.raw`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"`;
const TAG = new RegExp(String.raw`\{#.*?#\}|\{[{%](?:${LITERAL}|[^'"])*?[%}]\}`, 'gs');
/** A whole operand that is a variable, one of its fields or a list of it. Literals match too, so that they are passed over. */
const FILTERED = new RegExp(
  String.raw`${LITERAL}|(?<![\w.\])'"]|\|\s*)(\w[\w.]*|\[\w+\])\s*\|\s*(?:string\b(?!\s*\()|tojson\(indent\s*=\s*([1-9])\))`,
  'gs',
);

function asMacro(whole: string, operand?: string, indent?: string): string {
  if (!operand) return whole;
  return indent ? `temperkit_json(${operand}, '${' '.repeat(Number(indent))}', '\\n')` : `temperkit_string(${operand})`;
}

/** The template, with macros that print as Python does in place of those filters. */
export function printingAsPython(source: string): string {
  const changed = source.replace(TAG, (tag) => (tag.startsWith('{#') ? tag : tag.replace(FILTERED, asMacro)));
  return changed === source ? source : MACROS + changed;
}
