import {
  type AssistantMessage,
  type ChatResponse,
  codeOf,
  fromParts,
  hasImages,
  type Message,
  partsOf,
} from '@temperkit/core';
import type { Agent } from './agent.ts';
import type { HarnessState } from './state.ts';
import { paragraphs } from './text.ts';

interface Turn {
  /** Absent if the server refused the prompt as too long. */
  message?: AssistantMessage;
  end: 'stop' | 'length' | 'context';
}

function endOf({ finishReason, usage }: ChatResponse, maxTokens: number): Turn['end'] {
  if (finishReason !== 'length') return 'stop';
  // A turn cut short of its own cap ran into the context window. Not every server reports usage.
  return usage.inputTokens > 0 && usage.outputTokens < maxTokens ? 'context' : 'length';
}

/** Makes one message of a user's messages in a row, which templates that insist on alternating roles refuse. */
function joinUserMessages(messages: readonly Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === 'user' && message.role === 'user' && last.name === message.name) {
      const both = hasImages([last, message])
        ? fromParts([...partsOf(last), '\n\n', ...partsOf(message)])
        : { content: paragraphs(last.content, message.content) };
      joined[joined.length - 1] = { ...last, ...both };
    } else joined.push(message);
  }
  return joined;
}

/**
 * Asks the model for the working agent's next message, and counts the turn. Returns `null` if it was aborted.
 *
 * An aborted turn leaves no trace in the state, so the next step sends the same request, which a recorder continues.
 */
export async function askModel(
  { model, sampling, limits, tools, subagentTools }: Agent,
  state: HarnessState,
  extra: readonly Message[],
  signal: AbortSignal | undefined,
): Promise<Turn | null> {
  const conversation = state.subagent ?? state.main;
  const specs = [...(state.subagent ? subagentTools : tools).values()].map(({ spec }) => spec);
  let response: ChatResponse;
  try {
    response = await model.complete({
      ...sampling,
      messages: joinUserMessages([...conversation.prompt, ...conversation.history, ...extra]),
      tools: specs.length > 0 ? specs : undefined,
      maxTokens: limits.turnTokens,
      signal,
    });
  } catch (error) {
    if (signal?.aborted) return null;
    if (codeOf(error) === 'context_length_exceeded') return { end: 'context' };
    // An outage is not the policy's doing, and must not be graded as if it were.
    throw error;
  }
  if (response.finishReason === 'aborted') return null;
  state.turns++;
  conversation.turns++;
  state.usage.inputTokens += response.usage.inputTokens;
  state.usage.outputTokens += response.usage.outputTokens;
  return { message: response.message, end: endOf(response, limits.turnTokens) };
}
