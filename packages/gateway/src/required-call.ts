/**
 * Samples a turn that must be a tool call.
 *
 * The model goes first, so it can think and make several calls in its own way. If it begins an answer instead, or its
 * calls will not do, its thinking is kept and one call is forced after it.
 */
import { type ChatFormat, createReplyReader } from '@temperkit/chat';
import { at, type Sample, type SampleRequest, type Sampler, type ToolCall, type ToolSpec } from '@temperkit/core';
import { callFrames } from './call-frame.ts';
import { headOf, sampleStreaming } from './samples.ts';

/** Thinking ends in time to leave a call its frame, and this share of the turn for its arguments. */
const ARGUMENTS_SHARE = 0.25;

function isUsable({ function: call }: ToolCall, tools: readonly ToolSpec[]): boolean {
  const tool = tools.find(({ function: { name } }) => name === call.name);
  const required = [tool?.function.parameters?.required ?? []].flat();
  try {
    const given = JSON.parse(call.arguments);
    return tool !== undefined && /^\s*\{/.test(call.arguments) && required.every((key) => String(key) in given);
  } catch {
    return false;
  }
}

/** `forced` counts the tokens at the end that were sampled under a constraint. */
export async function sampleCall(
  { sampler, format, contextLength }: { sampler: Sampler; format: ChatFormat; contextLength: number },
  tools: readonly ToolSpec[],
  request: SampleRequest & { prompt: number[]; signal: AbortSignal; onToken(token: number): void },
): Promise<Sample & { forced: number }> {
  const { prompt, signal, onToken } = request;
  const frames = callFrames(format, tools);
  const names = tools.map(({ function: { name } }) => name);
  const room = Math.min(request.maxTokens, contextLength - prompt.length);
  const { opening, closing } = frames.arguments(
    true,
    names.reduce((a, b) => (b.length > a.length ? b : a)),
  );
  const mostThinking = frames.allowsThinking ? (1 - ARGUMENTS_SHARE) * (room - opening.length - closing.length) : 0;

  const reader = createReplyReader(format, prompt, { tools });
  const tagEnd = format.thinkTags?.[1].at(-1) ?? '>';
  const astray = new AbortController();
  const held: number[] = [];
  let kept = 0;
  const checkToken = (token: number): void => {
    if (astray.signal.aborted) return;
    held.push(token);
    const deltas = reader.push(token);
    // A token that ends a tag may release the last of the thinking, and closing that is the frame's part.
    const thinks = deltas.some(({ type }) => type === 'thinking') && !format.tokenizer.decode([token]).includes(tagEnd);
    const answers = deltas.some(({ type, text }) => type === 'response' && text.trim());
    if (answers || (thinks && kept + held.length > mostThinking)) astray.abort();
    else if (thinks) {
      kept += held.length;
      for (const thought of held.splice(0)) onToken(thought);
    }
  };
  const own = await sampleStreaming(sampler, {
    ...request,
    onToken: checkToken,
    signal: AbortSignal.any([signal, astray.signal]),
  });
  const isWhole = !astray.signal.aborted && format.stopTokens.includes(own.tokens.at(-1) ?? -1);
  const calls = (isWhole && format.parse(prompt, own.tokens, { tools }).message.tool_calls) || [];
  if (calls.length > 0 && calls.every((call) => isUsable(call, tools))) {
    for (const token of held) onToken(token);
    return { ...own, forced: 0 };
  }

  const thinking = headOf(own, kept);
  const context = [...prompt, ...thinking.tokens];
  let name = at(names, 0);
  if (names.length > 1) {
    const { opening: lead, ...frame } = frames.name(kept > 0);
    const constraint = { ...frame, schema: { enum: names }, start: context.length + lead.length };
    const asked = { prompt: [...context, ...lead], maxTokens: room - kept, constraint, onToken: undefined };
    const { tokens, stopReason } = await sampler.sample({ ...request, ...asked });
    if (stopReason === 'aborted') return { ...thinking, stopReason, forced: 0 };
    name = JSON.parse(format.tokenizer.decode(tokens.slice(0, -1)));
  }
  const { parameters = { properties: {} } } = at(tools, names.indexOf(name)).function;
  const schema = { ...parameters, type: 'object' };
  const constraint = { ...frames.arguments(kept > 0, name), schema, lenient: true, start: context.length };
  const call = await sampleStreaming(sampler, { ...request, prompt: context, maxTokens: room - kept, constraint });
  return {
    tokens: [...thinking.tokens, ...call.tokens],
    logprobs: [...thinking.logprobs, ...call.logprobs],
    versions: [...thinking.versions, ...call.versions],
    stopReason: call.stopReason,
    forced: call.tokens.length,
  };
}
