import type { AssistantMessage, ChatModel, ChatRequest, Json } from '@temperkit/core';

export interface Call {
  name: string;
  /** As a model would write them, so they can be malformed. */
  arguments: string;
}

/** A reply, a call, or several calls in one turn, with or without thinking before it. */
export type Move = string | Call | readonly Call[] | { thinking: string; move: string | Call | readonly Call[] };

/** A `yield` returns what the agent reads next: the results of its calls, a line apart, or the user's next message. */
export type AgentScript = (
  first: ChatRequest,
) => Generator<Move, unknown, string> | AsyncGenerator<Move, unknown, string>;

export function call(name: string, args: { readonly [key: string]: Json | undefined } | string = {}): Call {
  return { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) };
}

/** A move that some thinking leads up to. */
export const think = (thinking: string, move: string | Call | readonly Call[]): Move => ({ thinking, move });

function messageFor(move: Move, turn: number): AssistantMessage {
  if (typeof move === 'string') return { role: 'assistant', content: move };
  if ('thinking' in move) return { ...messageFor(move.move, turn), reasoning_content: move.thinking };
  const calls = [move].flat().map((one, i) => ({ id: `call_${turn}_${i}`, type: 'function' as const, function: one }));
  return { role: 'assistant', content: '', tool_calls: calls };
}

/**
 * A `ChatModel` for one attempt, written as a generator, to test an environment with a solver or a cheat.
 *
 * Once the script has returned, it repeats that reply. An aborted request uses up no move.
 */
export function scriptedAgent(script: AgentScript): ChatModel {
  let moves: ReturnType<AgentScript> | undefined;
  let last: Move | undefined;
  let turn = 0;

  async function next(request: ChatRequest): Promise<Move> {
    if (last !== undefined) return last;
    moves ??= script(request);
    const news = request.messages.slice(request.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const step = await moves.next(news.map(({ content }) => content).join('\n'));
    if (!step.done) return step.value;
    last = typeof step.value === 'string' || 'thinking' in Object(step.value) ? (step.value as Move) : '';
    return last;
  }

  return {
    async complete(request) {
      const usage = { inputTokens: 0, outputTokens: 0 };
      if (request.signal?.aborted) return { message: messageFor('', turn), finishReason: 'aborted', usage };
      const message = messageFor(await next(request), turn++);
      return { message, finishReason: message.tool_calls ? 'tool_calls' : 'stop', usage };
    },
  };
}
