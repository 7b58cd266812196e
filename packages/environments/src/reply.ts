import { type Trajectory, withoutThinking } from '@temperkit/core';

/** What an attempt finally said, without its thinking. Empty if it ended while thinking or calling a tool. */
export function finalReply({ messages }: Pick<Trajectory, 'messages'>): string {
  const last = messages.at(-1);
  return last?.role === 'assistant' && !last.tool_calls?.length ? withoutThinking(last.content) : '';
}
