/** One call, whichever API it came by: sampled through a recorder, and read as it comes. */
import {
  createRecorder,
  createReplyReader,
  type RecorderState,
  type ReplyDelta,
  type ReplyReader,
} from '@temperkit/chat';
import { type AssistantMessage, at, type Sample, type Sampler } from '@temperkit/core';
import { checkLength } from './prompt-size.ts';
import { Refusal } from './refusal.ts';
import type { ServedModel, TurnRequest } from './request.ts';
import { sampleCall } from './required-call.ts';
import { headOf, sampleStreaming } from './samples.ts';
import { StopStrings } from './stop-strings.ts';
import { requiredTools, within } from './templating.ts';

export interface Turn {
  /** As the client has it: the deltas, added up, and the calls. */
  message: AssistantMessage;
  finishReason: 'stop' | 'length' | 'tool_calls';
  /** The one of the request's `stop` that ended it. */
  stop: string | undefined;
  usage: { inputTokens: number; outputTokens: number; thinkingTokens: number };
  sample: Pick<Sample, 'tokens' | 'logprobs'>;
}

export interface TurnContext {
  signal: AbortSignal;
  /** Comes before any delta, once the request can no longer be refused. */
  onStart(inputTokens: number): void;
  onDelta(delta: ReplyDelta): void;
}

export type TakeTurn = (request: TurnRequest, context: TurnContext) => Promise<Turn>;

/** A forced call was not drawn from the policy, so it stays in its span as context. */
function untrain({ threads, turns }: RecorderState, count: number): void {
  const { mask, logprobs, versions } = at(threads, at(turns, turns.length - 1)).span;
  mask.fill(0, -count);
  logprobs.splice(-count);
  versions.splice(-count);
}

/** Rejects with the signal's reason if it aborts. `state` is then as it was, so a turn that nobody read is never trained on. */
export async function takeTurn(
  model: ServedModel,
  given: TurnRequest,
  { seed, state }: { seed: number; state?: RecorderState },
  { signal, onStart, onDelta }: TurnContext,
): Promise<{ turn: Turn; recorded: AssistantMessage; state: RecorderState }> {
  const { sampler, format, contextLength } = model;
  const [request, required] = [within(format, given), requiredTools(given)];
  const stops = new StopStrings((required.length === 0 && request.stop) || []);
  const stopped = new AbortController();
  const text = { thinking: '', response: '' };
  let reader: ReplyReader | undefined;
  let sample: Turn['sample'] = { tokens: [], logprobs: [] };
  let forced = 0;

  const send = (type: ReplyDelta['type'], piece: string): void => {
    text[type] += piece;
    if (piece) onDelta({ type, text: piece });
  };
  const pass = (deltas: readonly ReplyDelta[]): void => {
    for (const { type, text } of deltas) send(type, type === 'response' ? stops.push(text) : text);
  };

  const watched: Sampler['sample'] = async (asked) => {
    const prompt = Array.from(asked.prompt);
    checkLength(prompt, contextLength);
    // The sampler may yet refuse a schema.
    if (!asked.constraint) onStart(prompt.length);
    const own = createReplyReader(format, prompt, request);
    let count = 0;
    const onToken = (token: number): void => {
      if (stops.met !== undefined) return;
      if (count++ === 0 && asked.constraint) onStart(prompt.length);
      pass(own.push(token));
      if (stops.met !== undefined) stopped.abort();
    };
    const streaming = { ...asked, prompt, onToken, signal: AbortSignal.any([signal, stopped.signal]) };
    const whole =
      required.length > 0
        ? await sampleCall(model, required, streaming)
        : { ...(await sampleStreaming(sampler, streaming)), forced: 0 };
    signal.throwIfAborted();
    const kept = headOf(whole, count);
    [reader, sample, forced] = [own, kept, whole.forced];
    return stops.met === undefined ? kept : { ...kept, stopReason: 'length' };
  };

  const recorder = createRecorder({ sampler: { sample: watched }, format, seed, state });
  const { message: recorded, finishReason, usage } = await recorder.complete(request);
  if (finishReason === 'aborted') throw new Refusal(503, 'The model is shutting down.');
  pass(reader?.finish(recorded) ?? []);
  send('response', stops.flush());

  // A call that was cut off must not be run.
  const calls = finishReason === 'tool_calls' && stops.met === undefined ? recorded.tool_calls : undefined;
  const after = recorder.snapshot();
  if (forced > 0) untrain(after, forced);
  const thinkingTokens = text.thinking ? after.tokenCounts.thinking - (state?.tokenCounts.thinking ?? 0) : 0;
  const turn: Turn = {
    message: {
      role: 'assistant',
      content: text.response,
      ...(text.thinking && { reasoning_content: text.thinking }),
      ...(calls && { tool_calls: calls }),
    },
    finishReason: stops.met === undefined ? finishReason : 'stop',
    stop: stops.met,
    usage: { ...usage, thinkingTokens },
    sample,
  };
  return { turn, recorded, state: after };
}
