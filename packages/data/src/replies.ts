/** A reply as another model wrote it, with its thinking still in the text. */
import { type AssistantMessage, InputError, type Message } from '@temperkit/core';

const [OPEN, CLOSE] = ['<think>', '</think>'];

/** The opening tag is often missing, since templates put it in the prompt. A tag in quotes is only spoken of. */
function splitThinking(text: string): { inner: string; rest: string } | undefined {
  const end = text.indexOf(CLOSE);
  if (end < 0) return undefined;
  const before = text.slice(0, end).trimStart();
  const after = text.slice(end + CLOSE.length);
  if (before.startsWith(OPEN)) return { inner: before.slice(OPEN.length).trim(), rest: after.trimStart() };
  const isQuoted = /^(["'`])\1$/.test(before.slice(-1) + after.slice(0, 1));
  const isInCode = before.split('```').length % 2 === 0;
  return before.includes(OPEN) || isQuoted || isInCode ? undefined : { inner: before.trim(), rest: after.trimStart() };
}

/** An assistant's turn. Thinking in tags moves to its own field, where empty tags leave `''`. */
export function assistantMessage(text: string, given?: string | null): AssistantMessage {
  const thinking = given?.trimStart().startsWith(OPEN) ? (splitThinking(given)?.inner ?? given) : given;
  const split = splitThinking(text);
  const isOpened = text.trimStart().startsWith(OPEN);
  if (thinking && split?.inner && split.inner !== thinking.trim()) {
    if (!isOpened) return { role: 'assistant', content: text, reasoning_content: thinking };
    throw new InputError('a reply has thinking in <think> tags, and other thinking beside it. Keep one.');
  }
  const reasoning = thinking || split?.inner;
  const content = split?.rest ?? text;
  return { role: 'assistant', content, ...(reasoning !== undefined && { reasoning_content: reasoning }) };
}

/** Whether any of these turns is a reply that is trained and is not empty. */
export const hasTrainedReply = (turns: readonly Message[]): boolean =>
  turns.some(
    (turn) =>
      turn.role === 'assistant' &&
      turn.weight !== 0 &&
      (turn.content.trim() || turn.reasoning_content || turn.tool_calls),
  );

/** Refuses a trained reply that was cut off while its writer was thinking. */
export function requireFinished(turns: readonly Message[]): void {
  const isOpen = (text: string) => text.trimStart().startsWith(OPEN) && !text.includes(CLOSE);
  if (turns.some((turn) => turn.role === 'assistant' && turn.weight !== 0 && isOpen(turn.content))) {
    throw new InputError('a reply opens <think> and never closes it, so it was cut off. Finish it, or remove the row.');
  }
}
