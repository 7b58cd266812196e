/** OpenAI's Responses, with stored items but no stored conversations. */
import { parseInput } from '@temperkit/core';
import { z } from 'zod';
import {
  type Api,
  conversationOf,
  effortSchema,
  jsonObject,
  openAiError,
  optional,
  samplingFields,
  tokenCount,
  unsupported,
  withChoice,
} from './api.ts';
import { declaredIn, inputSchema, messagesIn, toolSchema } from './responses-input.ts';
import { responsesWriter } from './responses-output.ts';

const NOT_STORED = 'conversations are not stored here, so send the whole conversation as input';

const formatSchema = z
  .discriminatedUnion('type', [
    z.object({ type: z.enum(['text', 'json_object']) }),
    z.object({
      type: z.literal('json_schema'),
      name: optional(z.string()),
      schema: jsonObject,
      strict: optional(z.boolean()),
    }),
  ])
  .transform((format) => {
    if (format.type !== 'json_schema') return format;
    const { type, ...json_schema } = format;
    return { type, json_schema };
  });
const bodySchema = z.object({
  ...samplingFields,
  input: inputSchema,
  instructions: optional(z.string()),
  store: optional(z.boolean()),
  chat_template_kwargs: optional(jsonObject),
  tools: optional(z.array(toolSchema)),
  tool_choice: optional(z.union([z.enum(['auto', 'required', 'none']), z.object({ name: z.string() })])),
  text: optional(z.object({ format: optional(formatSchema) })),
  reasoning: optional(z.object({ effort: effortSchema })),
  max_output_tokens: optional(tokenCount),
  include: optional(z.array(z.string())),
  top_logprobs: optional(z.literal(0, "only the sampled token's log-probability is given")),
  background: optional(z.literal(false, NOT_STORED)),
  previous_response_id: unsupported(NOT_STORED),
  conversation: unsupported(NOT_STORED),
});

export const responses: Api = {
  errorOf: openAiError,
  read(given, served) {
    const fields = parseInput(jsonObject, given, 'The request');
    const body = parseInput(bodySchema, { ...fields, input: served.items.resolve(fields.input) }, 'The request');
    const {
      instructions = null,
      tools = [],
      tool_choice = 'auto',
      temperature = null,
      top_p = null,
      include = [],
      store = true,
    } = body;
    const declared = declaredIn(tools);
    const request = {
      messages: conversationOf([{ role: 'system', content: instructions ?? '' }, ...messagesIn(body.input)]),
      ...withChoice(
        declared.map(({ spec }) => spec),
        tool_choice,
      ),
      responseFormat: body.text?.format,
      effort: body.reasoning?.effort,
      temperature: body.temperature,
      topP: body.top_p,
      topK: body.top_k,
      maxTokens: body.max_output_tokens,
      variables: body.chat_template_kwargs,
    };
    const echoed = {
      instructions,
      tools,
      tool_choice,
      temperature,
      top_p,
      parallel_tool_calls: true,
      metadata: {},
      store,
    };
    return {
      request,
      stream: body.stream ?? false,
      writer: responsesWriter({ declared, include, store, echoed }, served),
    };
  },
};
