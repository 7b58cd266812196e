/** Rendering and tokenising hold up every client, so a prompt that plainly cannot fit is refused before either. */
import type { ChatFormat } from '@temperkit/chat';
import type { Message } from '@temperkit/core';
import { fewestTokens } from './fewest-tokens.ts';
import { Refusal } from './refusal.ts';
import type { ServedModel, TurnRequest } from './request.ts';

/** A template may trim text, or a tokenizer change it. A prompt within this factor of the context is counted exactly. */
const MARGIN = 1.25;
/** A role, and an end. */
const TOKENS_A_MESSAGE = 2;
/** A template may shorten or leave out all but the messages' text, so this many characters of the rest are not counted. */
const UNCOUNTED = 2 ** 18;
/** A body may hold this many JSON values for each token of the context: an item may come back with its log-probabilities. */
const VALUES_A_TOKEN = 16;
/** Smaller contexts get the allowance of this one. */
const SMALL_CONTEXT = 8192;

function tooLong(tokens: string | number, contextLength: number): Refusal {
  const message = `The prompt is too long: ${tokens} tokens, and the model's maximum context length is ${contextLength}.`;
  return new Refusal(400, message, 'context_length_exceeded');
}

export function checkLength({ length }: ArrayLike<unknown>, contextLength: number): void {
  if (length >= contextLength) throw tooLong(length, contextLength);
}

function valuesIn(value: unknown): number {
  let count = 1;
  if (typeof value === 'object' && value !== null) for (const inner of Object.values(value)) count += valuesIn(inner);
  return count;
}

/** Even validating a body is slow if it has millions of parts. */
export function checkBody({ contextLength }: ServedModel, body: unknown): void {
  if (valuesIn(body) > VALUES_A_TOKEN * Math.max(contextLength, SMALL_CONTEXT))
    throw tooLong(`more than ${contextLength}`, contextLength);
}

/** Refuses a text that plainly has more than `most` tokens. */
export function checkText({ format, contextLength }: ServedModel, text: string, most = contextLength): void {
  const room = MARGIN * most;
  if (room > 0 && (Buffer.byteLength(text) < room || fewestTokens(format.tokenizer, text, room) < room)) return;
  throw tooLong(`more than ${contextLength}`, contextLength);
}

/** The two ways in which a client sends thinking back. A template may drop either from the turns before the last question. */
const THINKING = {
  apart: (text: string): Message => ({ role: 'assistant', content: 'a', reasoning_content: text }),
  inline: (text: string): Message => ({ role: 'assistant', content: `<think>${text}</think>a` }),
};

function keeps(format: ChatFormat, way: keyof typeof THINKING): boolean {
  const question: Message = { role: 'user', content: 'a' };
  const lengthWith = (text: string): number => format.prompt([question, THINKING[way](text), question]).tokens.length;
  return lengthWith('a b c d e f') > lengthWith('a');
}

export function checkSize(
  model: ServedModel,
  { messages, tools, responseFormat, variables }: TurnRequest,
  most = model.contextLength,
): void {
  const texts: string[] = [];
  const rest = [JSON.stringify([tools, responseFormat, variables])];
  const old = { apart: '', inline: '' };
  const lastQuestion = messages.findLastIndex(({ role }) => role === 'user');
  for (const [index, message] of messages.entries()) {
    if (message.role === 'tool') rest.push(message.tool_call_id ?? '');
    if (message.role !== 'assistant') {
      texts.push(message.content);
      continue;
    }
    const { content, reasoning_content: thinking = '', tool_calls: calls = [] } = message;
    const inline = Math.max(0, content.lastIndexOf('</think>'));
    texts.push(content.slice(inline));
    if (index < lastQuestion) {
      old.apart += thinking;
      old.inline += content.slice(0, inline);
    } else rest.push(thinking, content.slice(0, inline));
    for (const call of calls) rest.push(JSON.stringify(call));
  }
  for (const way of ['apart', 'inline'] as const) {
    if (old[way].length > most && keeps(model.format, way)) texts.push(old[way]);
  }
  const text = texts.join('') + rest.join('').slice(UNCOUNTED);
  const room = most - (TOKENS_A_MESSAGE * messages.length) / MARGIN;
  checkText(model, text, room);
}
