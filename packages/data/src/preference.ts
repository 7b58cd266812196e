/** Rows with a chosen and a rejected reply. */
import type { Message } from '@temperkit/core';
import { assistantMessage } from './replies.ts';

/** The turns of a transcript in the style of HH-RLHF, or `undefined` for other text. */
export function readTranscript(text: string): Message[] | undefined {
  const [before, ...parts] = `\n\n${text.trimStart()}`.split(/\n\n(Human|Assistant): ?/);
  if (before !== '' || parts[0] !== 'Human' || parts.length < 4) return undefined;
  return parts.flatMap((part, index): Message | [] => {
    if (index % 2 === 0) return [];
    return parts[index - 1] === 'Human' ? { role: 'user', content: part } : assistantMessage(part);
  });
}

/** What two texts both begin with, up to its last line break, or else up to its last whole word. */
export function sharedOpening(a: string, b: string): string {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  const shared = a.slice(0, length);
  const lineEnd = shared.lastIndexOf('\n');
  return shared.slice(0, Math.max(0, lineEnd > 0 ? lineEnd : shared.lastIndexOf(' '))).trimEnd();
}

/** `chosen` is the reply to the prompt, or its continuation, or the whole conversation again. */
export function withChosen(prompt: readonly Message[], chosen: readonly Message[]): Message[] {
  const opening = (messages: readonly Message[]) => messages.find(({ role }) => role !== 'system');
  const first = opening(chosen);
  if (first?.role !== 'user') {
    return [...prompt.slice(0, prompt.findLastIndex(({ role }) => role !== 'assistant') + 1), ...chosen];
  }
  const isContinuation = prompt.at(-1)?.role === 'assistant' && opening(prompt)?.content !== first.content;
  if (isContinuation) return [...prompt, ...chosen];
  // Where `chosen` repeats only the last question, the turns before it are still the prompt's.
  const start = prompt.findIndex(({ role, content }) => role === 'user' && content === first.content);
  const kept = start < 0 ? prompt.filter(({ role }) => role === 'system') : prompt.slice(0, start);
  return chosen[0] === first ? [...kept, ...chosen] : [...chosen];
}
