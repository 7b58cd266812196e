/**
 * How a format spells tools and arguments, found by rendering stand-ins, and Go that spells them so.
 *
 * Ollama hands a template both as maps, whose order is lost. Only a tool's `required` still has one. So those keys come
 * first, in that order, and the others follow by the alphabet.
 */
import { commonPrefixLength, type Message, type ToolSpec } from '@temperkit/core';
import { declareTools } from '../hermes/declaration.ts';
import { literal, SPELLINGS } from './go.ts';

export type Render = (messages: Message[], tools: ToolSpec[]) => string;

const PARAMETERS = { type: 'object', properties: { a: { type: 'string', description: 'b' } }, required: ['a'] };
export const TOOLS: ToolSpec[] = ['temperkitfirst', 'temperkitsecond'].map((name) => ({
  type: 'function',
  function: { name, description: 'c', parameters: PARAMETERS },
}));
const QUESTION: Message = { role: 'user', content: 'a' };
/** Every convention spells it alike. */
export const NUMBER = 7357001;

/** Runs `body` with `$name` and `$value`, and `$isFirst`, for each member. */
const inOrder = (map: string, required: string, body: string): string => `{{ $isFirst := true }}
{{ range $key := ${required} }}{{ range $name, $value := ${map} }}{{ if eq $name $key }}
{{ $isRequired := true }}${body}{{ $isFirst = false }}{{ end }}{{ end }}{{ end }}
{{ range $name, $value := ${map} }}{{ $isRequired := false }}
{{ range ${required} }}{{ if eq . $name }}{{ $isRequired = true }}{{ end }}{{ end }}
{{ if not $isRequired }}${body}{{ $isFirst = false }}{{ end }}{{ end }}`;

const eachParameter = (body: string): string => inOrder('$schema.Properties', '$schema.Required', body);

/** Sets `$parameters` to the JSON of a tool's. */
const SCHEMA = String.raw`{{ $schema := $tool.Function.Parameters }}{{ $parameters := print "{\"type\":" (json $schema.Type) }}
{{ $hasProperties := ne (json $schema.Properties) "null" }}{{ if $hasProperties }}{{ $members := "" }}
${eachParameter('{{ $members = print $members (and $members ",") (json $name) ":" (json $value) }}')}
{{ $parameters = print $parameters ",\"properties\":{" $members "}" }}{{ end }}
{{ with $schema.Required }}{{ $parameters = print $parameters ",\"required\":" (json .) }}{{ end }}
{{ with $schema.Defs }}{{ $parameters = print $parameters ",\"$defs\":" (json .) }}{{ end }}
{{ $parameters = print $parameters "}" }}`;

const asJson = (spelling: string): string => String.raw`{{ $text := print "{\"name\":" (json $tool.Function.Name) }}
{{ with $tool.Function.Description }}{{ $text = print $text ",\"description\":" (json .) }}{{ end }}
{{ if $schema.Type }}{{ $text = print $text ",\"parameters\":" $parameters }}{{ end }}
{{ template "${spelling}" print "{\"type\":\"function\",\"function\":" $text "}}" }}`;

const PARAMETER = `{{ if not $isFirst }}{{ ", " }}{{ end }}{{ $name }}{{ if not $isRequired }}?{{ end }}
{{ if not (eq (print $value.Type) "string" "integer" "number" "boolean") }}{{ ": " }}{{ template "spaced" json $value }}
{{ else }}{{ range $at, $choice := $value.Enum }}{{ if $at }}|{{ else }}{{ ": " }}{{ end }}{{ template "compact" json $choice }}
{{ else }}{{ if ne (print $value.Type) "string" }}{{ print ": " $value.Type.String }}{{ end }}{{ end }}
{{ with $value.Description }}{{ print " (" . ")" }}{{ end }}{{ end }}`;
/** The `short` declaration. */
const SIGNATURE = `{{ $tool.Function.Name }}({{ if or $schema.Defs (and $schema.Type (not $hasProperties)) }}
{{ template "spaced" $parameters }}{{ else }}${eachParameter(PARAMETER)}
{{ end }}){{ with $tool.Function.Description }}{{ print ": " . }}{{ end }}`;

/** The text that lists `TOOLS` in a prompt, and Go that lists any. Undefined if it is spelled in no way known here. */
export function findListing(render: Render): { text: string; go: string } | undefined {
  const prompt = render([QUESTION], TOOLS);
  const signatureOf = (tool: ToolSpec): string => declareTools('short', [JSON.stringify(tool)]).split('\n')[1] ?? '';
  const ways = Object.entries(SPELLINGS).map(([name, [spell]]) => [spell, asJson(name)] as const);
  for (const [spell, go] of [...ways, [signatureOf, SIGNATURE] as const]) {
    const [first = '', second = ''] = TOOLS.map(spell);
    const [between = '', after] = prompt.split(first)[1]?.split(second) ?? [];
    if (after === undefined) continue;
    const each = `{{ range $at, $tool := .Tools }}{{ if $at }}${literal(between)}{{ end }}\n${SCHEMA}\n${go}{{ end }}`;
    return { text: first + between + second, go: each };
  }
  return undefined;
}

/** By Go's name for the type. The backslash shows whether strings are escaped. */
const VALUES: Record<string, unknown> = {
  string: 'a\\b',
  bool: true,
  '<nil>': null,
  '[]interface {}': ['a', 1],
  'map[string]interface {}': { a: 'b' },
};

function valueIn(text: string, value: unknown): string | undefined {
  const [name] = Object.entries(SPELLINGS).find(([, [spell]]) => spell(value) === text) ?? [];
  if (name) return `{{ template "${name}" json . }}`;
  const mark = ['', "'", '"'].find((each) => typeof value === 'string' && text === each + value + each);
  return mark === undefined ? undefined : `${literal(mark)}{{ . }}${literal(mark)}`;
}

export interface ArgumentStyle {
  /** What `{ [key]: NUMBER }` adds to a call without arguments. */
  textOf(key: string): string;
  /** Writes the arguments of `$call`, with a template "argument" for each value. */
  go: string;
  argument: string;
}

/** Undefined if a value is spelled in no way known here. */
export function findArgumentStyle(render: Render): ArgumentStyle | undefined {
  const key = 'temperkitkey';
  const written = (...values: unknown[]): string => {
    const members = values.map((value, index) => [key + index, value]);
    const call = { name: 'f', arguments: JSON.stringify(Object.fromEntries(members)) };
    const reply: Message = {
      role: 'assistant',
      content: '',
      tool_calls: [{ id: 'a', type: 'function', function: call }],
    };
    return render([QUESTION, reply, { role: 'tool', content: 'a', tool_call_id: 'a' }], TOOLS);
  };
  const [none, one] = [written(), written(NUMBER)];
  const start = commonPrefixLength(Buffer.from(none), Buffer.from(one));
  const added = Buffer.from(one).toString('utf8', start, start + Buffer.byteLength(one) - Buffer.byteLength(none));
  const [lead = '', middle = '', trail] = added.split(new RegExp(`${key}0|${NUMBER}`));
  const [, first = '', ...members] = written(NUMBER, ...Object.values(VALUES), NUMBER).split(new RegExp(`${key}\\d`));
  const between = first.slice(`${middle}${NUMBER}`.length);
  const branches = Object.entries(VALUES).map(([type, value], index) => {
    const go = valueIn(members[index]?.slice(middle.length, -between.length) ?? '', value);
    return go && `if eq (printf "%T" .) "${type}" }}${go}`;
  });
  if (trail === undefined || branches.includes(undefined)) return undefined;
  const member = `{{ if not $isFirst }}${literal(between)}{{ end }}{{ $name }}${literal(middle)}{{ template "argument" $value }}`;
  return {
    textOf: (name) => lead + name + middle + NUMBER + trail,
    go: `{{ if $call.Function.Arguments }}${literal(lead)}{{ $required := 0 }}
{{ range $.Tools }}{{ if eq .Function.Name $call.Function.Name }}{{ $required = .Function.Parameters.Required }}{{ end }}{{ end }}
${inOrder('$call.Function.Arguments', '$required', member)}${literal(trail)}{{ end }}`,
    argument: `{{ ${branches.join('\n{{ else ')}\n{{ else }}{{ json . }}{{ end }}`,
  };
}
