/**
 * The tokenizer: bytes, the words of the tasks, and whatever fixed text surrounds them in a conversation.
 *
 * The base model knows only the first two. The rest, such as XTML's tags and each harness's prompt and tools, are found
 * in the demonstrations and take spare rows of its embedding, so rewording a harness never outdates the base.
 */
import { renderXtml } from '@temperkit/chat';
import { EFFORTS, type Message } from '@temperkit/core';
import type { Conversation } from './demonstrations.ts';
import { functions } from './tasks/functions.ts';
import { OPENINGS } from './tasks/kind.ts';
import { lines } from './tasks/lines.ts';
import { stock } from './tasks/stock.ts';
import { sums } from './tasks/sums.ts';

/** The base model's rows are in this order. A change to it needs `npm run mini:pretrain`. */
export const TASK_WORDS = [
  ...Object.values(OPENINGS),
  'Yes',
  'No',
  ...[sums, lines, stock, functions].flatMap(({ words }) => words),
].filter((word) => word.length > 1);
export const VOCABULARY_ROWS = 544;

const literal = (text: string): string => text.replace(/[^\w\s]/g, '\\$&');
/** These occur inside English words too, where they would only cut fixed text into more tokens. */
const varies = (word: string): boolean => !/^( the|The|, | and | so |is |then |Yes|No)$/.test(word);
const VARIABLE = new RegExp(
  [
    '\\d',
    ...TASK_WORDS.filter(varies)
      .toSorted((a, b) => b.length - a.length)
      .map(literal),
  ].join('|'),
);

function emptied(message: Message): Message {
  if (message.role !== 'assistant') return message.role === 'system' ? message : { ...message, content: '' };
  const calls = message.tool_calls?.map((call) => {
    const values = Object.keys(JSON.parse(call.function.arguments)).map((key) => [key, '']);
    return { ...call, function: { ...call.function, arguments: JSON.stringify(Object.fromEntries(values)) } };
  });
  return { role: 'assistant', content: '', tool_calls: calls };
}

/** Text that is the same whatever the task, sorted. */
export function fixedTextOf(conversations: readonly Conversation[]): string[] {
  const skeletons = new Map<string, Conversation>();
  const between = new Set<string>();
  for (const { messages, tools } of conversations) {
    const skeleton = { messages: messages.map(emptied), tools };
    skeletons.set(JSON.stringify([skeleton.messages, tools?.map(({ function: { name } }) => name)]), skeleton);
    for (const { role, content } of messages) {
      if (role !== 'system') for (const piece of content.split(VARIABLE)) between.add(piece);
    }
  }
  const framing = [...skeletons.values()].flatMap((skeleton) =>
    EFFORTS.flatMap((effort) => renderXtml({ ...skeleton, thinking_effort: effort })).flatMap(({ text, special }) =>
      special ? [] : text,
    ),
  );
  return [...new Set([...framing, ...between])].filter((text) => text.length > 1 && !TASK_WORDS.includes(text)).sort();
}
