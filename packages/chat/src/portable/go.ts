/** Pieces of Go's template language, as Ollama runs it. It has no arithmetic, and of strings only `len`, `slice` and `print`. */
import { writeJson } from '../json-text.ts';

export const quote = (text: string): string => JSON.stringify(text);

/** As a constant, so that no text can become an action, or end the Modelfile's quotes. */
export const literal = (text: string): string => (text ? `{{ ${quote(text)} }}` : '');

/** Go has no action that fails, but its error for this one shows the message. */
export const fail = (message: string): string => `{{ call ${quote(message)} }}`;

export const isSpace = (byte: string): string => `eq ${byte} " " "\\n" "\\t" "\\r"`;

/** Each changes a variable in place. */
export const trimStart = (text: string): string =>
  `{{ range len ${text} }}{{ if ${isSpace(`(slice ${text} 0 1)`)} }}{{ ${text} = slice ${text} 1 }}{{ end }}{{ end }}`;
export const trimEnd = (text: string): string => `{{ $end := len ${text} }}{{ range $at := len ${text} }}
{{ if not (${isSpace(`(slice (slice ${text} $at) 0 1)`)}) }}{{ $end = len ${text} }}
{{ else if eq $end (len ${text}) }}{{ $end = $at }}{{ end }}
{{ end }}{{ ${text} = slice ${text} 0 $end }}`;

/** Python quotes a string with `'`, unless it holds that and no `"`. */
const PYTHON_QUOTE = String.raw`{{ $quote = "'" }}{{ $escaped := false }}
{{ range $ahead := len $rest }}{{ $next := slice (slice $rest $ahead) 0 1 }}
{{ if and $ahead (eq $next "\"") }}{{ if $escaped }}{{ $quote = "'" }}{{ end }}{{ break }}{{ end }}
{{ if eq $next "'" }}{{ $quote = "\"" }}{{ end }}{{ $escaped = and (eq $next "\\") (not $escaped) }}
{{ end }}`;
const PYTHON_WORDS = `{{ else if eq $byte "t" }}True{{ $skip = "rue" }}
{{ else if eq $byte "f" }}False{{ $skip = "alse" }}
{{ else if eq $byte "n" }}None{{ $skip = "ull" }}`;
const INDENTS = `{{ else if eq (printf "%.2s" $rest) "{}" "[]" }}{{ slice $rest 0 2 }}{{ $skip = "." }}
{{ else if eq $byte "{" "[" }}{{ $margin = print $margin "    " }}{{ $byte }}{{ "\\n" }}{{ $margin }}
{{ else if eq $byte "}" "]" }}{{ $margin = slice $margin 4 }}{{ "\\n" }}{{ $margin }}{{ $byte }}`;

interface Style {
  comma: string;
  colon: string;
  /** Where the value starts, if it is indented. */
  margin?: string;
  isPython?: boolean;
}

/** Goes through what Ollama's `json` wrote, byte by byte. That is compact, and escapes what HTML would read. */
function respell({ comma, colon, margin, isPython }: Style): string {
  const unescaped = ['003c', '003e', '0026', '2028', '2029'].map(
    (code) =>
      `{{ if eq (printf "%.6s" $rest) "\\\\u${code}" }}{{ $escape = "\\u${code}" }}{{ $skip = "u${code}" }}{{ end }}`,
  );
  return String.raw`{{ $quote := "" }}{{ $skip := "" }}{{ $margin := ${quote(margin ?? '')} }}
{{ range $at := len $ }}{{ $rest := slice $ $at }}{{ $byte := slice $rest 0 1 }}
{{ if $skip }}{{ $skip = slice $skip 1 }}
{{ else if eq $byte "\\" }}{{ $escape := slice $rest 0 2 }}{{ $skip = "." }}
${unescaped.join('\n')}
{{ if and (eq $quote "'") (eq $escape "\\\"") }}{{ $escape = "\"" }}{{ end }}{{ $escape }}
{{ else if and $quote (eq $byte "\"") }}{{ $quote }}{{ $quote = "" }}
{{ else if $quote }}{{ if eq $byte $quote }}{{ "\\" }}{{ end }}{{ $byte }}
{{ else if eq $byte "\"" }}${isPython ? PYTHON_QUOTE : '{{ $quote = $byte }}'}{{ $quote }}
{{ else if eq $byte ":" }}${literal(colon)}
{{ else if eq $byte "," }}${literal(comma)}{{ $margin }}
${isPython ? PYTHON_WORDS : margin === undefined ? '' : INDENTS}{{ else }}{{ $byte }}{{ end }}
{{ end }}`;
}

const spaced = (value: unknown): string => writeJson(value, 'a stand-in');
const indented = (value: unknown): string => JSON.stringify(value, null, 4);

/** How chat templates spell values: each here, for stand-ins that hold no quotes, and as a template that takes JSON. */
export const SPELLINGS: Record<string, [(value: unknown) => string, string]> = {
  compact: [(value) => JSON.stringify(value), respell({ comma: ',', colon: ':' })],
  spaced: [spaced, respell({ comma: ', ', colon: ': ' })],
  nested: [
    (value) => indented(value).replaceAll('\n', '\n    '),
    respell({ comma: ',\n', colon: ': ', margin: '    ' }),
  ],
  indented: [indented, respell({ comma: ',\n', colon: ': ', margin: '' })],
  python: [
    (value) => spaced(value).replaceAll('"', "'").replace('true', 'True').replace('null', 'None'),
    respell({ comma: ', ', colon: ': ', isPython: true }),
  ],
};

/** `main`, after those of `templates` that it uses. Line breaks in the source write nothing. */
export function program(main: string, templates: Record<string, string>): string {
  const used = new Map([['', main]]);
  for (const source of used.values()) {
    for (const [name, body] of Object.entries(templates)) {
      if (source.includes(`{{ template "${name}" `)) used.set(name, `{{ define "${name}" }}${body}{{ end }}`);
    }
  }
  return [...used.values()]
    .toReversed()
    .join('\n')
    .replace(/\n+\{\{ /g, '\n{{- ');
}
