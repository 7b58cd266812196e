/** A chat format as the lines of an Ollama Modelfile: a template in Go's language, and how Ollama is to find calls. */
import type { Effort } from '@temperkit/core';
import { MISTRAL_CALLS } from '../conventions/mistral.ts';
import { orEmpty } from '../template.ts';
import { type ThinkTags, thinkingAfter } from '../thinking.ts';
import { CALL_OPEN, GRANITE_CALLS } from '../tool-tags.ts';
import { PUNCTUATION } from './effort.ts';
import { framingOf, type Prompter, type Sample, type Situation, type Slot } from './framing.ts';
import { fail, isSpace, literal, program, quote, SPELLINGS, trimEnd, trimStart } from './go.ts';
import { findArgumentStyle, findListing, type Render } from './ollama-tools.ts';

const FIELDS: Record<string, string> = {
  tools: '{{ template "tools" $ }}',
  json: '{{ template "compact" json $content }}',
  name: '{{ $call.Function.Name }}',
  call: '{{ printf "call%05d" (len $called) }}',
  result: '{{ printf "call%05d" (len $answered) }}',
};
const TEXTS: Record<string, string> = { system: '$opening', content: '$content', thinking: '$message.Thinking' };
const TRIMS = {
  start: `{{ $text := . }}${trimStart('$text')}{{ $text }}`,
  end: `{{ $text := . }}${trimEnd('$text')}{{ $text }}`,
  both: `{{ $text := . }}${trimStart('$text')}{{ template "end" $text }}`,
};

function slotOf({ field, trimsStart, trimsEnd }: Slot, fields: Record<string, string>): string {
  const trim = trimsStart ? (trimsEnd ? 'both' : 'start') : trimsEnd && 'end';
  return fields[field] ?? `{{ ${trim ? `template "${trim}" ` : ''}${TEXTS[field]} }}`;
}

type Case = Situation & { go: string };
const DETAILS = ['place', 'latest', 'declared', 'system', 'effort'] as const;

function groupBy(cases: readonly Case[], keyOf: (each: Case) => string): [string, Case[]][] {
  return [...new Set(cases.map(keyOf))].map((key) => [key, cases.filter((each) => keyOf(each) === key)]);
}

/** Branches on one variable. Values that lead to the same code share a branch. Without `otherwise`, the first serves. */
function branch(variable: string, arms: [value: string, go: string][], otherwise = arms[0]?.[1] ?? ''): string {
  const tests = [...new Set(arms.map(([, go]) => go))]
    .filter((go) => go !== otherwise)
    .map((go) => {
      const values = arms.filter((arm) => arm[1] === go).map(([value]) => quote(value));
      return `if eq $${variable} ${values.join(' ')} }}${go}`;
    });
  return tests.length > 0 ? `{{ ${tests.join('\n{{ else ')}\n{{ else }}${otherwise}{{ end }}` : otherwise;
}

function decide(cases: Case[], [detail, ...rest]: readonly (keyof Situation)[] = DETAILS): string {
  if (!detail) return cases[0]?.go ?? '';
  return branch(
    detail,
    groupBy(cases, (each) => each[detail]).map(([value, some]) => [value, decide(some, rest)]),
  );
}

/** Ollama turns `think: true` into `medium`, and asks for that when the user names none. */
const LEVELS: Record<Effort, string> = { low: '"low"', high: '"medium" "high"', max: '"max"' };

/** Sets `$effort`, to one that the model was trained on, and how the system message ends. */
const readEffort = (efforts: readonly Effort[]): string => `{{ $ending := " " }}
{{ range $at := len $opening }}{{ $ending = slice $opening $at }}{{ end }}
{{ if eq $ending ${[...PUNCTUATION].map(quote).join(' ')} }}{{ $system = "mark" }}
{{ else if not (${isSpace('$ending')}) }}{{ $system = "word" }}{{ end }}
${efforts.map((effort) => `{{ if eq .ThinkLevel ${LEVELS[effort]} }}{{ $effort = "${effort}" }}{{ end }}`).join('\n')}`;

/** What `inCallOrder` does: if each of `$calls` has one of the results after it, `$content` becomes that of the next. */
const NEXT_RESULT = `{{ $answered = print $answered "." }}{{ $found := "" }}{{ $own := $content }}
{{ range $number, $each := $calls }}{{ $matches := "" }}
{{ range $at, $result := slice $.Messages $caller }}{{ if and $at (ne $result.Role "tool") }}{{ break }}{{ end }}
{{ if and $at $each.ID (eq $each.ID $result.ToolCallID) }}{{ $matches = print $matches "." }}
{{ if eq $number (len $results) }}{{ $own = $result.Content }}{{ end }}{{ end }}{{ end }}
{{ if eq $matches "." }}{{ $found = print $found "." }}{{ end }}{{ end }}
{{ if eq (len $found) (len $calls) }}{{ $content = $own }}{{ end }}{{ $results = print $results "." }}`;

const REFUSAL = fail("The model's chat template does not write such a conversation, or not in a way that Ollama can.");

/** Counts are strings of dots. Ollama drops a long conversation's first messages, so those that cannot open one are passed over. */
function loopOver(cases: Case[], efforts: readonly Effort[], hasTools: boolean): string {
  const write = (kinds: RegExp, otherwise: string): string => {
    const steps = groupBy(cases, ({ step }) => step).filter(([step]) => kinds.test(step));
    return branch(
      'step',
      steps.map(([step, some]) => [step, decide(some)]),
      otherwise,
    );
  };
  return `{{ $before := "start" }}{{ $opening := "" }}{{ $system := "none" }}{{ $effort := "none" }}{{ $asked := 0 }}
{{ $replied := 0 }}{{ $declared := "no" }}${hasTools ? '{{ if .Tools }}{{ $declared = "yes" }}{{ end }}' : ''}
{{ $called := "" }}{{ $answered := "" }}{{ $results := "" }}{{ $calls := "" }}{{ $caller := 0 }}{{ $isOpen := false }}
{{ range $index, $message := .Messages }}{{ if eq .Role "user" }}{{ $asked = $index }}{{ end }}
{{ if eq .Role "assistant" }}{{ $replied = $index }}{{ end }}
{{ if and (not $index) (eq .Role "system") }}{{ $before = "opening" }}{{ $opening = .Content }}{{ $system = "space" }}{{ end }}
{{ end }}${efforts.length > 0 ? readEffort(efforts) : ''}
{{ range $index, $message := .Messages }}{{ if and (not $index) (eq .Role "system") }}{{ continue }}{{ end }}
{{ $isLast := eq (len (slice $.Messages $index)) 1 }}{{ $place := "after" }}{{ $latest := or (and (lt $index $replied) "no") "yes" }}
{{ if lt $index $asked }}{{ $place = "before" }}{{ else if eq $index $asked }}{{ $place = or (and $isLast "last") "asked" }}{{ end }}
{{ $content := .Content }}{{ $turn := .Role }}{{ $next := .Role }}{{ $call := "" }}
{{ if $message.ToolCalls }}${trimEnd('$content')}
{{ $turn = print (and $content "text-") "calls" }}{{ $next = "call" }}{{ $call = index $message.ToolCalls 0 }}
{{ $calls = $message.ToolCalls }}{{ $caller = $index }}{{ $results = "" }}{{ $answered = $called }}{{ $called = print $called "." }}
{{ else if eq .Role "assistant" }}{{ $turn = "text" }}{{ $next = "text" }}{{ $isOpen = $isLast }}
{{ if eq $before "start" "opening" }}{{ $next = "greeting" }}{{ end }}
{{ else if eq .Role "tool" }}{{ $turn = "result" }}{{ $next = "result" }}${hasTools ? `{{ if $calls }}${NEXT_RESULT}{{ end }}` : ''}
{{ end }}{{ if and (eq .Role "assistant") $message.Thinking }}{{ $turn = print "thinking-" $turn }}{{ end }}
{{ $step := print $before " " $turn }}
${write(/ (?!call$|end$)/, `{{ if eq $before "start" "opening" }}{{ continue }}{{ end }}${REFUSAL}`)}
{{ $before = $next }}{{ $step = "call call" }}
{{ range $at, $call := $message.ToolCalls }}{{ if $at }}{{ $called = print $called "." }}
${write(/ call$/, REFUSAL)}{{ end }}{{ end }}
{{ end }}{{ if not $isOpen }}{{ $step := print $before " end" }}
${write(/ end$/, REFUSAL)}{{ end }}`;
}

/**
 * How Ollama is to find calls that are written as in `go`. By itself it reads JSON after a tag, and it has parsers for other
 * conventions. Those for thinking take all text as such until it is closed. LFM2's misses an opening tag of several tokens.
 */
function callReader(go: string, isOpen: boolean, isStudent: boolean): { parser?: string; tag?: string } {
  if (go.includes('<function=')) return { parser: isOpen || isStudent ? 'qwen3.5' : 'qwen3-coder' };
  if (go.includes(`${FIELDS.name}{{ "(`)) return { parser: isOpen ? 'lfm2-thinking' : 'lfm2' };
  if (go.includes(`${FIELDS.name}{{ "[ARGS]`)) return { parser: 'ministral' };
  return { tag: [MISTRAL_CALLS, GRANITE_CALLS, CALL_OPEN].find((tag) => go.includes(tag)) };
}

/** Ollama learns the tags of thinking and of calls from the bare text that stands round these fields. */
const tagsOf = ([open, close]: ThinkTags, call = ''): string =>
  `{{ if false }}{{ range .Messages }}{{ if .ToolCalls }}${call}{{ end }}{{ if true }}${open}{{ .Thinking }}${close}{{ end }}{{ end }}{{ end }}`;

/** If Ollama cannot write the format's tools, the template has none, and Ollama then refuses a request that does. */
export function ollamaLines(prompt: Prompter, thinkTags: ThinkTags, efforts: readonly Effort[]): string[] {
  const render: Render = (messages, tools) => orEmpty(() => prompt(messages, tools));
  const [listing, style] = [findListing(render), findArgumentStyle(render)];
  const withTools = listing && style && framingOf(prompt, efforts, { ...style, listing: listing.text });
  const fields = { ...FIELDS, arguments: style?.go ?? '' };
  const cases = (withTools ?? framingOf(prompt, efforts) ?? []).map(({ pieces, ...situation }: Sample) => ({
    ...situation,
    go: pieces.map((piece) => (typeof piece === 'string' ? literal(piece) : slotOf(piece, fields))).join(''),
  }));
  const isOpen = thinkingAfter(render([{ role: 'user', content: 'a' }], [])) === 'open';
  const { parser, tag } = callReader(
    cases.find(({ step }) => step === 'user calls')?.go ?? '',
    isOpen,
    efforts.length > 0,
  );
  const template = program(`${loopOver(cases, efforts, Boolean(withTools))}\n${tagsOf(thinkTags, tag)}`, {
    ...TRIMS,
    ...Object.fromEntries(Object.entries(SPELLINGS).map(([name, [, go]]) => [name, go])),
    tools: listing?.go ?? '',
    argument: style?.argument ?? '',
  });
  return [`TEMPLATE """${template}"""`, ...(parser ? [`PARSER ${parser}`] : [])];
}
