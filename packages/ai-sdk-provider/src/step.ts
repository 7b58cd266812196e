import {
  type ServedModel,
  type Turn,
  type TurnContext,
  type TurnRequest,
  takeSingleTurn,
} from '@temperkit/gateway/internal';

const ignore = (): void => {};

/**
 * One step of the SDK's loop.
 *
 * A call with both tools and an output's schema asks for either on every step, and a turn that is held to a schema has
 * no room for a tool call. So the model first takes a free turn, and one that calls no tool is sampled again as JSON.
 */
export async function takeStep(
  model: ServedModel,
  request: TurnRequest,
  signal: AbortSignal,
  onDelta: TurnContext['onDelta'] = ignore,
): Promise<Turn> {
  const { responseFormat, tools = [], toolChoice } = request;
  const context = { signal, onStart: ignore, onDelta };
  if (!responseFormat || toolChoice === 'required') return takeSingleTurn(model, request, context);
  const answer = () => takeSingleTurn(model, { ...request, tools: undefined, toolChoice: undefined }, context);
  if (tools.length === 0 || toolChoice === 'none') return answer();

  const free = await takeSingleTurn(model, { ...request, responseFormat: undefined }, { ...context, onDelta: ignore });
  const { content, reasoning_content: thinking, tool_calls: calls } = free.message;
  if (calls) {
    if (thinking) onDelta({ type: 'thinking', text: thinking });
    if (content) onDelta({ type: 'response', text: content });
    return free;
  }
  const held = await answer();
  const both = (key: keyof Turn['usage']): number => free.usage[key] + held.usage[key];
  const usage = {
    inputTokens: both('inputTokens'),
    outputTokens: both('outputTokens'),
    thinkingTokens: both('thinkingTokens'),
  };
  return { ...held, usage };
}
