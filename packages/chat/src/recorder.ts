import {
  at,
  type ChatModel,
  type ChatRequest,
  type ChatResponse,
  deriveSeed,
  InputError,
  mediaOf,
  type Sample,
  type Sampler,
  type Trajectory,
} from '@temperkit/core';
import { constraintOf } from './constraint.ts';
import type { ChatFormat, TurnOptions } from './format.ts';
import { type RecorderState, restoreState } from './recorder-state.ts';
import { optionsInForce } from './turn-options.ts';
import { closeTurn, extendTurn, openTurn } from './turns.ts';

export interface RecorderOptions {
  sampler: Sampler;
  format: ChatFormat;
  /** Each turn's seed derives from this and the turn's number, unless the request has its own. */
  seed: number;
  /** A `snapshot()` to carry on from. */
  state?: RecorderState;
  /** Called with each token as it is sampled. */
  onToken?: (token: number) => void;
}

export interface Recorder extends ChatModel {
  complete(request: ChatRequest & TurnOptions): Promise<ChatResponse>;
  /** The state as of the last call that returned. */
  snapshot(): RecorderState;
  /** A turn that is still paused is included as it stands, with the stop reason `error`. */
  trajectory(): Trajectory;
}

const DEFAULT_MAX_TOKENS = 4096;

function checkRequest({ maxTokens }: ChatRequest): void {
  if (maxTokens !== undefined && !(Number.isInteger(maxTokens) && maxTokens >= 0)) {
    throw new InputError(`"maxTokens" is ${maxTokens}. Give a whole number of tokens, 0 or more.`);
  }
}

/**
 * A `ChatModel` over a sampler that remembers exactly which ids were read and written.
 *
 * Text does not determine its tokens, so a sampled turn is never tokenised again: the next prompt is the last one, plus
 * the sampled ids, plus the new messages. A request that does not extend an earlier one starts a new span.
 * After an abort, the same request continues the turn; any other drops it.
 */
export function createRecorder({ sampler, format, seed, state: saved, onToken }: RecorderOptions): Recorder {
  let state = restoreState(saved);
  let busy = false;

  const takeTurn = async (request: ChatRequest & TurnOptions): Promise<ChatResponse> => {
    const { messages, effort = null, maxTokens = DEFAULT_MAX_TOKENS, temperature, topP, topK, signal } = request;
    let turn = openTurn(format, state, messages, effort, optionsInForce(request));
    const written = (): number => turn.span.tokens.length - turn.promptLength;

    let reason: Sample['stopReason'] = 'length';
    if (written() < maxTokens) {
      const sample = await sampler.sample({
        prompt: turn.span.tokens,
        ...mediaOf(turn.span),
        maxTokens: maxTokens - written(),
        seed: request.seed ?? deriveSeed(seed, state.turns.length),
        stop: format.stopTokens,
        constraint: constraintOf(format, turn),
        temperature,
        topP,
        topK,
        signal,
        onToken,
      });
      turn = extendTurn(turn, sample);
      // An abort can race with the end token, and the turn must not go on past it.
      reason = format.stopTokens.includes(sample.tokens.at(-1) ?? -1) ? 'stop' : sample.stopReason;
    }

    const closed = closeTurn(format, state, turn, reason === 'aborted' ? 'error' : reason);
    state = reason === 'aborted' ? { ...state, open: turn } : closed.state;
    const called = reason === 'stop' && closed.message.tool_calls !== undefined;
    return {
      message: closed.message,
      finishReason: called ? 'tool_calls' : reason === 'context' ? 'length' : reason,
      usage: { inputTokens: turn.promptLength, outputTokens: written() },
    };
  };

  return {
    async complete(request) {
      checkRequest(request);
      if (busy)
        throw new InputError('A recorder takes one turn at a time. Await the last call, or use another recorder.');
      busy = true;
      try {
        return await takeTurn(request);
      } finally {
        busy = false;
      }
    },

    snapshot: () => structuredClone(state),

    trajectory() {
      const { threads, turns, tokenCounts } = state.open ? closeTurn(format, state, state.open, 'error').state : state;
      const latest = turns.at(-1);
      if (latest === undefined) throw new InputError('The recorder has no turn yet. Call complete() first.');
      const { messages, stopReason, effort } = at(threads, latest);
      return structuredClone({ spans: threads.map(({ span }) => span), messages, tokenCounts, stopReason, effort });
    },
  };
}
