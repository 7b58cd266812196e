/** OpenAI's Chat Completions. Thinking travels as `reasoning_content`, as it does in other open servers. */
import { type Message, parseInput } from '@temperkit/core';
import { z } from 'zod';
import {
  type Api,
  completionFields,
  conversationOf,
  effortSchema,
  jsonObject,
  logprobsOf,
  newId,
  openAiError,
  optional,
  richContent,
  type Served,
  systemContent,
  textContent,
  tokenCount,
  toolSpec,
  unixTime,
  type Writer,
  withChoice,
} from './api.ts';

const callSchema = z.object({
  id: z.string(),
  type: z.literal('function').default('function'),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
const messageSchema = z.discriminatedUnion('role', [
  z.object({ role: z.enum(['system', 'developer']), content: systemContent }),
  z.object({ role: z.literal('user'), content: richContent }),
  z.object({ role: z.literal('tool'), content: richContent, tool_call_id: z.string() }),
  z.object({
    role: z.literal('assistant'),
    content: textContent,
    reasoning_content: optional(z.string()),
    reasoning: optional(z.string()),
    tool_calls: optional(z.array(callSchema)),
  }),
]);
const toolSchema = z.object({
  type: z.literal('function'),
  function: z.object({ name: z.string().min(1), description: optional(z.string()), parameters: optional(jsonObject) }),
});
const formatSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['text', 'json_object']) }),
  z.object({
    type: z.literal('json_schema'),
    json_schema: z.object({ name: optional(z.string()), schema: jsonObject, strict: optional(z.boolean()) }),
  }),
]);
const bodySchema = z.object({
  ...completionFields,
  chat_template_kwargs: optional(jsonObject),
  messages: z.array(messageSchema),
  tools: optional(z.array(toolSchema)),
  tool_choice: optional(
    z.union([
      z.enum(['auto', 'required', 'none']),
      z.object({ function: z.object({ name: z.string() }) }).transform((choice) => choice.function),
    ]),
  ),
  response_format: optional(formatSchema),
  reasoning_effort: effortSchema,
  max_tokens: optional(tokenCount),
  max_completion_tokens: optional(tokenCount),
  logprobs: optional(z.boolean()),
  top_logprobs: optional(z.literal(0, "only the sampled token's log-probability is given")),
});

function messageOf(message: z.output<typeof messageSchema>): Message {
  if (message.role === 'tool') return { ...message, ...message.content };
  if (message.role === 'user') return { role: 'user', ...message.content };
  const { content } = message;
  if (message.role !== 'assistant') return { role: 'system', content };
  const { reasoning, reasoning_content: thinking = reasoning, tool_calls: calls } = message;
  return {
    role: 'assistant',
    content,
    ...(thinking && { reasoning_content: thinking }),
    ...(calls?.length && { tool_calls: calls }),
  };
}

function writerOf(
  { logprobs: wantsLogprobs, stream_options: options }: z.output<typeof bodySchema>,
  served: Served,
): Writer {
  const head = { id: newId('chatcmpl-'), created: unixTime(), model: served.name };
  const chunk = (fields: object) => ({ ...head, object: 'chat.completion.chunk', ...fields });
  const change = (delta: object, rest: object = {}) =>
    chunk({ choices: [{ index: 0, delta, logprobs: null, finish_reason: null, ...rest }] });
  return {
    start: () => [change({ role: 'assistant', content: '' })],
    delta: ({ type, text }) => [change(type === 'thinking' ? { reasoning_content: text } : { content: text })],
    end({ message, finishReason, usage: { inputTokens, outputTokens, thinkingTokens }, sample }) {
      const logprobs = wantsLogprobs ? { content: logprobsOf(sample, served.tokenizer), refusal: null } : null;
      const ending = { logprobs, finish_reason: finishReason };
      const usage = {
        prompt_tokens: inputTokens,
        completion_tokens: outputTokens,
        total_tokens: inputTokens + outputTokens,
        completion_tokens_details: { reasoning_tokens: thinkingTokens },
      };
      const calls = (message.tool_calls ?? []).map((call, index) => change({ tool_calls: [{ index, ...call }] }));
      const whole = {
        ...message,
        content: message.tool_calls && !message.content ? null : message.content,
        refusal: null,
      };
      return {
        events: [
          ...calls,
          change({}, ending),
          ...(options?.include_usage ? [chunk({ choices: [], usage })] : []),
          '[DONE]',
        ],
        whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message: whole, ...ending }], usage },
      };
    },
    fail: (refusal) => [openAiError(refusal)],
  };
}

export const chatCompletions: Api = {
  errorOf: openAiError,
  read(given, served) {
    const body = parseInput(bodySchema, given, 'The request');
    const tools = (body.tools ?? []).map(({ function: { name, description, parameters } }) =>
      toolSpec(name, description, parameters),
    );
    const request = {
      messages: conversationOf(body.messages.map(messageOf)),
      ...withChoice(tools, body.tool_choice),
      responseFormat: body.response_format,
      effort: body.reasoning_effort,
      temperature: body.temperature,
      topP: body.top_p,
      topK: body.top_k,
      maxTokens: body.max_completion_tokens ?? body.max_tokens,
      seed: body.seed,
      stop: body.stop,
      variables: body.chat_template_kwargs,
    };
    return { request, stream: body.stream ?? false, writer: writerOf(body, served) };
  },
};
