import { readConversations } from '../index.ts';
import { saveLines } from './scratch.ts';

export const user = (content: unknown, more: object = {}) => ({ role: 'user', content, ...more });
export const assistant = (content: unknown, more: object = {}) => ({ role: 'assistant', content, ...more });

/** The messages that SFT gets from one row. */
export async function trained(row: unknown, map?: string) {
  return (await readConversations(saveLines(row), { map })).conversations[0]?.messages;
}
