/** What a format writes round the messages, found by rendering stand-ins. Other template languages are built from it. */
import { type Effort, InputError, type Message } from '@temperkit/core';
import type { ChatFormat } from '../format.ts';

const [SYSTEM, FIRST, THINKING, REPLY, LAST] = ['system', 'first', 'thinking', 'reply', 'last'].map(
  (name) => `temperkit${name}text`,
) as [string, string, string, string, string];
const STAND_IN = /temperkit[a-z]+?text/;

export interface Framing {
  /** Up to the first user's text: one piece, or with a system message the pieces before and after its text. */
  opening(effort: Effort | null, hasSystem: boolean): string[];
  /** From a user's text to where the model writes. */
  toPrompt: string;
  /** From a user's text to an earlier reply's, and from that to the next user's. */
  toReply: string;
  toUser: string;
  /** From a user's text to earlier thinking, and from that to its reply. Absent where history drops thinking. */
  roundThinking?: [string, string];
}

export function framingOf(format: ChatFormat): Framing {
  const piecesOf = (messages: Message[], effort: Effort | null = null): string[] =>
    format.tokenizer.decode(format.prompt(messages, { effort }).tokens).split(STAND_IN);
  const first: Message = { role: 'user', content: FIRST };
  const chat = (thinking?: string): string[] =>
    piecesOf([
      first,
      { role: 'assistant', content: REPLY, ...(thinking && { reasoning_content: thinking }) },
      { role: 'user', content: LAST },
    ]);
  const [plain, [, toThinking = '', toAnswer = '', ...rest]] = [chat(), chat(THINKING)];
  if (plain.length !== 4) throw new InputError('The chat template does not write each message once, as it is.');
  const [, toReply = '', toUser = '', toPrompt = ''] = plain;
  return {
    opening: (effort, hasSystem) =>
      piecesOf(hasSystem ? [{ role: 'system', content: SYSTEM }, first] : [first], effort).slice(0, -1),
    ...{ toPrompt, toReply, toUser },
    ...(rest.length === 2 && { roundThinking: [toThinking, toAnswer] }),
  };
}
