/** A chat format in Go's template language, as Ollama runs it. */
import type { Effort } from '@temperkit/core';
import type { Framing } from './framing.ts';

/** As a constant, so that no text can become an action, or end the Modelfile's quotes. */
const literal = (text: string): string => (text ? `{{ ${JSON.stringify(text)} }}` : '');

/** Ollama turns `think: true` into `medium`. */
const LEVELS: [Effort, string][] = [
  ['low', '"low"'],
  ['high', '"medium" "high"'],
  ['max', '"max"'],
];

/** Ollama takes an effort only from a model that can think, and learns the tags from the bare text round `.Thinking`. */
export function ollamaTemplate(
  framing: Framing,
  [open, close]: readonly [string, string],
  efforts: readonly Effort[],
): string {
  const { opening, toPrompt, toReply, toUser, roundThinking } = framing;
  const openingAt = (effort: Effort | null): string =>
    `{{ if .System }}${opening(effort, true).map(literal).join('{{ .System }}')}{{ else }}${literal(opening(effort, false).join(''))}{{ end }}`;
  const [toThinking, toAnswer] = roundThinking ?? [];
  const earlier = roundThinking
    ? `{{ if .Thinking }}${literal(toThinking ?? '')}{{ .Thinking }}${literal(toAnswer ?? '')}{{ else }}${literal(toReply)}{{ end }}`
    : literal(toReply);
  // Ollama asks for a level even when the user names none, so a model is told only of those that it was trained on.
  const byLevel = LEVELS.filter(([effort]) => efforts.includes(effort)).map(
    ([effort, levels], i) => `{{- ${i ? 'else if' : 'if'} eq .ThinkLevel ${levels} }}${openingAt(effort)}`,
  );
  return [
    ...byLevel,
    byLevel.length > 0 ? `{{- else }}${openingAt(null)}{{ end }}` : openingAt(null),
    '{{- range $i, $_ := .Messages }}{{ $last := eq (len (slice $.Messages $i)) 1 }}',
    `{{- if eq .Role "user" }}{{ .Content }}{{ if $last }}${literal(toPrompt)}{{ end }}`,
    `{{- else if eq .Role "assistant" }}${earlier}{{ .Content }}{{ if not $last }}${literal(toUser)}{{ end }}{{ end }}`,
    `{{- if false }}${open}{{ .Thinking }}${close}{{ end }}`,
    '{{- end }}',
  ].join('\n');
}
