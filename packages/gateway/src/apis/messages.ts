/** Anthropic's Messages. */
import { type AssistantMessage, type Image, type Message, parseInput, type ToolCall } from '@temperkit/core';
import { z } from 'zod';
import { contentOf } from '../images.ts';
import type { Refusal } from '../refusal.ts';
import {
  type Api,
  conversationOf,
  effortSchema,
  imageBlock,
  jsonObject,
  newId,
  optional,
  partsOf,
  richContent,
  type Served,
  type ServerEvent,
  samplingFields,
  stopStrings,
  systemContent,
  tokenCount,
  toolSpec,
  type Writer,
  withChoice,
} from './api.ts';

/** A call's input must be an object here. Arguments that are not one travel under this key, there and back. */
const UNPARSED = 'unparsed_arguments';

/** Some clients drop thinking that has no signature. */
const SIGNATURE = 'unsigned';

const text = z.object({ type: z.literal('text'), text: z.string() });
const userBlock = z.discriminatedUnion(
  'type',
  [text, imageBlock, z.object({ type: z.literal('tool_result'), tool_use_id: z.string(), content: richContent })],
  'only text, image and tool_result are supported',
);
const assistantBlock = z.discriminatedUnion('type', [
  text,
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  z.object({ type: z.literal('redacted_thinking') }),
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: jsonObject }),
]);
const messageSchema = z.discriminatedUnion('role', [
  z.object({ role: z.literal('user'), content: partsOf(userBlock) }),
  z.object({ role: z.literal('assistant'), content: partsOf(assistantBlock) }),
  z.object({ role: z.literal('system'), content: systemContent }),
]);
const bodySchema = z.object({
  ...samplingFields,
  system: systemContent,
  chat_template_kwargs: optional(jsonObject),
  messages: z.array(messageSchema),
  max_tokens: optional(tokenCount),
  stop_sequences: optional(stopStrings),
  tools: optional(
    z.array(
      z.object({ name: z.string().min(1), description: optional(z.string()), input_schema: optional(jsonObject) }),
    ),
  ),
  tool_choice: optional(
    z.discriminatedUnion('type', [
      z.object({ type: z.enum(['auto', 'any', 'none']) }),
      z.object({ type: z.literal('tool'), name: z.string() }),
    ]),
  ),
  output_config: optional(z.object({ effort: effortSchema, format: optional(z.object({ schema: jsonObject })) })),
});

function replyOf(blocks: z.output<typeof assistantBlock>[]): AssistantMessage {
  const content = blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('');
  const thinking = blocks.flatMap((block) => (block.type === 'thinking' ? block.thinking : [])).join('');
  const calls = blocks.flatMap((block): ToolCall[] => {
    if (block.type !== 'tool_use') return [];
    const { id, name, input } = block;
    const written = typeof input[UNPARSED] === 'string' ? input[UNPARSED] : JSON.stringify(input);
    return [{ id, type: 'function', function: { name, arguments: written } }];
  });
  return {
    role: 'assistant',
    content,
    ...(thinking && { reasoning_content: thinking }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function messagesOf(message: z.output<typeof messageSchema>): Message[] {
  if (message.role === 'system') return [message];
  if (message.role === 'assistant') return [replyOf(message.content)];
  const results = message.content.flatMap((block): Message[] =>
    block.type === 'tool_result' ? [{ role: 'tool', tool_call_id: block.tool_use_id, ...block.content }] : [],
  );
  const parts = message.content.flatMap<string | Image>((block) =>
    block.type === 'text' ? block.text : block.type === 'image' ? block.source : [],
  );
  return parts.length > 0 || results.length === 0 ? [...results, { role: 'user', ...contentOf(parts) }] : results;
}

function inputOf(written: string): object {
  try {
    return jsonObject.parse(JSON.parse(written.trim() || '{}'));
  } catch {
    return { [UNPARSED]: written };
  }
}

const ERROR_TYPES: Partial<Record<number, string>> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
};

function errorOf({ status, message }: Refusal) {
  return {
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error'), message },
  };
}

function writerOf({ name: model }: Served): Writer {
  const head = { id: newId('msg_'), type: 'message', role: 'assistant', model };
  const content: Record<string, unknown>[] = [];
  const close = (): ServerEvent[] => {
    if (content.length === 0) return [];
    const signing =
      content.at(-1)?.type === 'thinking' ? [change({ type: 'signature_delta', signature: SIGNATURE })] : [];
    if (signing.length > 0) grow('signature', () => SIGNATURE);
    return [...signing, { type: 'content_block_stop', index: content.length - 1 }];
  };
  const open = (block: Record<string, unknown>): ServerEvent[] => {
    const closing = close();
    return [...closing, { type: 'content_block_start', index: content.push({ ...block }) - 1, content_block: block }];
  };
  const change = (delta: object): ServerEvent => ({ type: 'content_block_delta', index: content.length - 1, delta });
  const grow = (field: string, value: (before: unknown) => unknown): void => {
    const block = content.at(-1);
    if (block) block[field] = value(block[field]);
  };

  return {
    start(inputTokens) {
      const usage = { input_tokens: inputTokens, output_tokens: 0 };
      return [
        { type: 'message_start', message: { ...head, content: [], stop_reason: null, stop_sequence: null, usage } },
      ];
    },
    delta({ type: channel, text }) {
      const type = channel === 'thinking' ? 'thinking' : 'text';
      const empty = { type, [type]: '', ...(type === 'thinking' && { signature: '' }) };
      const opening = content.at(-1)?.type === type ? [] : open(empty);
      grow(type, (before) => before + text);
      return [...opening, change({ type: `${type}_delta`, [type]: text })];
    },
    end({ message, finishReason, stop, usage: { inputTokens, outputTokens } }) {
      const calls = (message.tool_calls ?? []).flatMap(({ id, function: call }) => {
        const [opening, input] = [open({ type: 'tool_use', id, name: call.name, input: {} }), inputOf(call.arguments)];
        grow('input', () => input);
        return [...opening, change({ type: 'input_json_delta', partial_json: JSON.stringify(input) })];
      });
      const reasons = {
        stop: stop === undefined ? 'end_turn' : 'stop_sequence',
        length: 'max_tokens',
        tool_calls: 'tool_use',
      };
      const ending = { stop_reason: reasons[finishReason], stop_sequence: stop ?? null };
      const usage = { input_tokens: inputTokens, output_tokens: outputTokens };
      return {
        events: [...calls, ...close(), { type: 'message_delta', delta: ending, usage }, { type: 'message_stop' }],
        whole: { ...head, content, ...ending, usage },
      };
    },
    fail: (refusal) => [errorOf(refusal)],
  };
}

export const messages: Api = {
  errorOf,
  ping: { type: 'ping' },
  read(given, served) {
    const body = parseInput(bodySchema, given, 'The request');
    // A tool with no schema is one of Anthropic's own, which the model cannot be told how to call.
    const tools = (body.tools ?? []).flatMap(({ name, description, input_schema: schema }) =>
      schema ? toolSpec(name, description, schema) : [],
    );
    const { tool_choice: choice, output_config: { effort, format } = {} } = body;
    const request = {
      messages: conversationOf([{ role: 'system', content: body.system }, ...body.messages.flatMap(messagesOf)]),
      ...withChoice(tools, choice?.type === 'tool' ? choice : choice?.type === 'any' ? 'required' : choice?.type),
      responseFormat: format && { type: 'json_schema' as const, json_schema: { schema: format.schema, strict: true } },
      effort,
      temperature: body.temperature,
      topP: body.top_p,
      topK: body.top_k,
      maxTokens: body.max_tokens,
      stop: body.stop_sequences,
      variables: body.chat_template_kwargs,
    };
    return { request, stream: body.stream ?? false, writer: writerOf(served) };
  },
};
