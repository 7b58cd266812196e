import {
  type AssistantMessage,
  type Effort,
  imagesOf,
  type Message,
  mediaOf,
  type Sample,
  type StopReason,
  shiftMedia,
} from '@temperkit/core';
import type { ChatFormat, TurnOptions } from './format.ts';
import type { OpenTurn, RecorderState } from './recorder-state.ts';
import { isWrittenId } from './tool-calls.ts';
import { holdsForOneTurn } from './turn-options.ts';

/** What a format can write of a message. Key order and a client's own fields don't rewrite history. */
function identity(message: Message): string {
  const { role, content, name } = message;
  const reply = message.role === 'assistant' ? message : undefined;
  const calls = (reply?.tool_calls ?? []).map(({ id, function: call }) => [id, call.name, call.arguments]);
  const callId = message.role === 'tool' ? message.tool_call_id : null;
  const images = imagesOf(message).map(({ hash, offset = 0 }) => [hash, offset]);
  return JSON.stringify([role, content, images, name, reply?.reasoning_content, calls, callId]);
}

const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

function startsWith(messages: readonly Message[], prefix: readonly Message[]): boolean {
  return prefix.every((message, index) => messages[index] && identity(messages[index]) === identity(message));
}

/** The turn that a request asks for: the paused one, the next of an earlier span, or the first of a new span. */
export function openTurn(
  format: ChatFormat,
  { open, threads }: RecorderState,
  request: readonly Message[],
  effort: Effort | null,
  options: TurnOptions | undefined,
): OpenTurn {
  const asksAlike = open?.effort === effort && sameJson(open.options, options);
  if (asksAlike && open.messages.length === request.length && startsWith(request, open.messages)) return open;
  const settings = { effort, ...(options && { options: JSON.parse(JSON.stringify(options)) as TurnOptions }) };
  const messages = structuredClone([...request]);
  // Once the format would rewrite a thread, it would rewrite the shorter ones too, which that thread begins with.
  let refused = 0;
  for (const [index, thread] of [...threads.entries()].reverse()) {
    if (thread.messages.length < refused) continue;
    const reply = thread.messages.at(-1);
    if (reply?.role !== 'assistant' || thread.effort !== effort || !startsWith(messages, thread.messages)) continue;
    if (holdsForOneTurn(thread.options) || !sameJson(thread.options?.tools, options?.tools)) continue;
    const bridge = format.bridge({
      history: thread.messages.slice(0, -1),
      reply,
      stopped: thread.stopReason === 'stop',
      added: messages.slice(thread.messages.length),
      options,
    });
    if (!bridge) {
      refused = thread.messages.length;
      continue;
    }
    const tokens = thread.span.tokens.concat(bridge);
    const added = format.locateImages?.(bridge, messages.slice(thread.messages.length - 1)) ?? [];
    const media = [...(thread.span.media ?? []), ...shiftMedia(added, 0, thread.span.tokens.length)];
    const span = { ...thread.span, tokens, ...mediaOf({ media }), mask: thread.span.mask.concat(bridge.map(() => 0)) };
    return { span, messages, ...settings, promptLength: tokens.length, thread: index };
  }
  const prompt = format.prompt(messages, { ...options, effort });
  const span = { ...prompt, mask: prompt.tokens.map(() => 0), logprobs: [], versions: [] };
  return { span, messages, ...settings, promptLength: prompt.tokens.length, thread: null };
}

export function extendTurn(turn: OpenTurn, { tokens, logprobs, versions }: Sample): OpenTurn {
  const { span } = turn;
  return {
    ...turn,
    span: {
      ...span,
      tokens: span.tokens.concat([...tokens]),
      mask: span.mask.concat(Array.from(tokens, () => 1)),
      logprobs: span.logprobs.concat([...logprobs]),
      versions: span.versions.concat([...versions]),
    },
  };
}

/** The turn's reply so far, and the state that ending it there would give. */
export function closeTurn(
  format: ChatFormat,
  state: RecorderState,
  { span, messages, promptLength, thread, ...settings }: OpenTurn,
  stopReason: StopReason,
): { state: RecorderState; message: AssistantMessage } {
  const [prompt, sampled] = [span.tokens.slice(0, promptLength), span.tokens.slice(promptLength)];
  const { message, tokenCounts } = format.parse(prompt, sampled, settings.options);
  // Unique in the episode, and the same after a resume.
  const taken = new Set(
    messages.flatMap((turn) => (turn.role === 'assistant' && turn.tool_calls) || []).map(({ id }) => id),
  );
  for (const [index, call] of (message.tool_calls ?? []).entries()) {
    if (!isWrittenId(call.id) || taken.has(call.id)) call.id = `call_${state.turns.length + 1}_${index + 1}`;
    taken.add(call.id);
  }
  const index = thread ?? state.threads.length;
  const closed = { span, messages: [...messages, structuredClone(message)], ...settings, stopReason };
  return {
    message,
    state: {
      ...state,
      threads: state.threads.toSpliced(index, 1, closed),
      turns: [...state.turns, index],
      tokenCounts: {
        thinking: state.tokenCounts.thinking + tokenCounts.thinking,
        response: state.tokenCounts.response + tokenCounts.response,
        toolArguments: state.tokenCounts.toolArguments + tokenCounts.toolArguments,
      },
      open: null,
    },
  };
}
