import type { Trajectory } from '@temperkit/core';

/** Text without its thinking. If the thinking never closes, nothing is left. */
export function withoutThinking(text: string): string {
  const reply = text.split('</think>').at(-1) ?? '';
  return reply.includes('<think>') ? '' : reply;
}

/** What an attempt finally said, without its thinking. Empty if it ended while thinking or calling a tool. */
export function finalReply({ messages }: Pick<Trajectory, 'messages'>): string {
  const last = messages.at(-1);
  return last?.role === 'assistant' && !last.tool_calls?.length ? withoutThinking(last.content) : '';
}
