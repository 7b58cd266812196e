/**
 * An agent sends the model's own turns back to it, and seldom byte for byte: it parses arguments and writes them again,
 * trims text, or renames calls. None of that rewrites history, so the turns as they were sampled take their place.
 * Dropping the thinking does: the model would not read it in that agent's hands, so it must not here.
 */
import { type AssistantMessage, at, type Message, sortedJson } from '@temperkit/core';

export interface Said {
  /** Its index in the conversation. */
  place: number;
  sent: AssistantMessage;
  recorded: AssistantMessage;
}

function meaningOf(text: string): string {
  try {
    return sortedJson(JSON.parse(text.trim() || '{}'));
  } catch {
    return text;
  }
}

function likeness({ content, reasoning_content: thinking = '', tool_calls: calls = [] }: AssistantMessage): string {
  const made = calls.map(({ function: call }) => [call.name, meaningOf(call.arguments)]);
  return JSON.stringify([content.trim(), thinking.trim(), made]);
}

export function withoutEchoes(messages: readonly Message[], said: readonly Said[]): Message[] {
  let ids = new Map<string | undefined, string>();
  return messages.map((message, place) => {
    if (message.role === 'tool')
      return { ...message, tool_call_id: ids.get(message.tool_call_id) ?? message.tool_call_id };
    if (message.role !== 'assistant') return message;
    const echo = likeness(message);
    const alike = said.filter((turn) => turn.place === place && likeness(turn.sent) === echo);
    // Two branches of a conversation can say the same at the same place.
    const own = alike.findLast(({ sent }) => sent.tool_calls?.[0]?.id === message.tool_calls?.[0]?.id) ?? alike.at(-1);
    const calls = own ? (message.tool_calls ?? []) : [];
    ids = new Map(calls.map(({ id }, i) => [id, at(own?.recorded.tool_calls ?? [], i).id]));
    return own?.recorded ?? message;
  });
}
