/** One call, whichever API it came by: sampled through a recorder, and read as it comes. */
import {
  type ChatFormat,
  createRecorder,
  createReplyReader,
  isXtml,
  type RecorderState,
  type ReplyDelta,
  type ReplyReader,
  type TurnOptions,
} from '@temperkit/chat';
import type { AssistantMessage, ChatRequest, Sample, Sampler } from '@temperkit/core';
import { Refusal } from './refusal.ts';
import { StopStrings } from './stop-strings.ts';

export interface ServedModel {
  sampler: Sampler;
  format: ChatFormat;
  /** A prompt that fills it is refused. */
  contextLength: number;
}

export interface TurnRequest extends Omit<ChatRequest, 'signal'>, TurnOptions {
  /** The response ends before the first of these. */
  stop?: readonly string[];
}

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

/** A model's own template cannot tell it what kind of turn to take, so do what needs no telling. */
export function within(format: ChatFormat, request: TurnRequest): TurnRequest {
  if (isXtml(format)) return request;
  const { toolChoice, responseFormat: wanted } = request;
  const schema = wanted?.type === 'json_schema' ? wanted.json_schema.schema : { type: 'object' };
  return {
    ...request,
    ...(toolChoice === 'none' && { tools: undefined, toolChoice: undefined }),
    ...(wanted &&
      wanted.type !== 'text' && { responseFormat: { type: 'json_schema', json_schema: { schema, strict: true } } }),
  };
}

/** Rejects with the signal's reason if it aborts. `state` is then as it was, so a turn that nobody read is never trained on. */
export async function takeTurn(
  { sampler, format, contextLength }: ServedModel,
  given: TurnRequest,
  { seed, state }: { seed: number; state?: RecorderState },
  { signal, onStart, onDelta }: TurnContext,
): Promise<{ turn: Turn; recorded: AssistantMessage; state: RecorderState }> {
  const request = within(format, given);
  const stops = new StopStrings(request.stop ?? []);
  const stopped = new AbortController();
  const text = { thinking: '', response: '' };
  let reader: ReplyReader | undefined;
  let sample: Turn['sample'] = { tokens: [], logprobs: [] };

  const send = (type: ReplyDelta['type'], piece: string): void => {
    text[type] += piece;
    if (piece) onDelta({ type, text: piece });
  };
  const pass = (deltas: readonly ReplyDelta[]): void => {
    for (const { type, text } of deltas) send(type, type === 'response' ? stops.push(text) : text);
  };

  const watched: Sampler['sample'] = async (asked) => {
    const prompt = Array.from(asked.prompt);
    if (prompt.length >= contextLength) {
      const message = `The prompt is too long: ${prompt.length} tokens, and the model's maximum context length is ${contextLength}.`;
      throw new Refusal(400, message, 'context_length_exceeded');
    }
    const own = createReplyReader(format, prompt, request);
    let count = 0;
    const onToken = (token: number): void => {
      if (stops.met !== undefined) return;
      if (count++ === 0) onStart(prompt.length);
      pass(own.push(token));
      if (stops.met !== undefined) stopped.abort();
    };
    const whole = await sampler.sample({ ...asked, onToken, signal: AbortSignal.any([signal, stopped.signal]) });
    signal.throwIfAborted();
    // A sampler need not report tokens as they come.
    for (const token of whole.tokens.slice(count)) onToken(token);
    if (count === 0) onStart(prompt.length);
    // It may also have run on before it heard of the stop.
    const [tokens, logprobs, versions] = [
      whole.tokens.slice(0, count),
      whole.logprobs.slice(0, count),
      whole.versions.slice(0, count),
    ];
    [reader, sample] = [own, { tokens, logprobs }];
    return { tokens, logprobs, versions, stopReason: stops.met === undefined ? whole.stopReason : 'length' };
  };

  const recorder = createRecorder({ sampler: { sample: watched }, format, seed, state });
  const { message: recorded, finishReason, usage } = await recorder.complete(request);
  if (finishReason === 'aborted') throw new Refusal(503, 'The model is shutting down.');
  pass(reader?.finish(recorded) ?? []);
  send('response', stops.flush());

  // A call that was cut off must not be run.
  const calls = finishReason === 'tool_calls' && stops.met === undefined ? recorded.tool_calls : undefined;
  const after = recorder.snapshot();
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
