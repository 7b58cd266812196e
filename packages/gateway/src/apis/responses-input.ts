/** A Responses request's items and tools, as messages and functions. */
import { type AssistantMessage, InputError, type Message, type ToolSpec } from '@temperkit/core';
import { z } from 'zod';
import { jsonObject, optional, richContent, toolSpec } from './api.ts';

/** Some clients send thinking back only in `encrypted_content`. Ours is not secret, and says so. */
const SEAL = 'base64:';
export const sealed = (thinking: string): string => SEAL + Buffer.from(thinking).toString('base64');

const texts = optional(z.array(z.object({ text: z.string() })));
const call = { call_id: z.string(), name: z.string(), namespace: optional(z.string()) };
const itemSchema = z.preprocess(
  (item) => (typeof item === 'object' && item !== null ? { type: 'message', ...item } : item),
  z.discriminatedUnion('type', [
    z.object({
      type: z.literal('message'),
      role: z.enum(['system', 'developer', 'user', 'assistant']),
      content: richContent,
    }),
    z.object({ type: z.literal('reasoning'), content: texts, encrypted_content: optional(z.string()) }),
    z.object({ type: z.literal('function_call'), ...call, arguments: z.string() }),
    z.object({ type: z.literal('custom_tool_call'), ...call, input: z.string() }),
    z.object({
      type: z.enum(['function_call_output', 'custom_tool_call_output']),
      call_id: z.string(),
      output: richContent,
    }),
  ]),
);
type Item = z.output<typeof itemSchema>;

export const inputSchema = z.preprocess(
  (input) => (typeof input === 'string' ? [{ role: 'user', content: input }] : input),
  z.array(itemSchema),
);

const plainTool = z.object({
  type: z.string(),
  name: optional(z.string()),
  description: optional(z.string()),
  parameters: optional(jsonObject),
});
export const toolSchema = plainTool.extend({ tools: optional(z.array(plainTool)) });

/** How a call of the function that the model knows is written back. */
export interface Declared {
  spec: ToolSpec;
  name: string;
  namespace: string | undefined;
  /** It takes free text, which the model gives as the argument `input`. */
  isCustom: boolean;
}

const FREE_TEXT = { type: 'object', properties: { input: { type: 'string' } }, required: ['input'] };
const qualified = (name: string, namespace: string | undefined): string => (namespace ? `${namespace}.${name}` : name);

/** Tools that OpenAI's own servers run, such as `web_search`, are left out. */
export function declaredIn(tools: readonly z.output<typeof toolSchema>[], namespace?: string): Declared[] {
  return tools.flatMap(({ type, name, description, parameters, tools: inner = [] }) => {
    if (type === 'namespace')
      return declaredIn(
        inner.map((tool) => ({ ...tool, tools: undefined })),
        name,
      );
    const isCustom = type === 'custom';
    if (!name || !(isCustom || type === 'function')) return [];
    return {
      spec: toolSpec(qualified(name, namespace), description, isCustom ? FREE_TEXT : parameters),
      name,
      namespace,
      isCustom,
    };
  });
}

function thinkingIn({ content = [], encrypted_content: seal = '' }: Extract<Item, { type: 'reasoning' }>): string {
  return (
    content.map(({ text }) => text).join('') ||
    (seal.startsWith(SEAL) ? Buffer.from(seal.slice(SEAL.length), 'base64').toString() : '')
  );
}

/** One turn of the assistant is several items: its thinking, its text and each call. */
export function messagesIn(items: readonly Item[]): Message[] {
  const messages: Message[] = [];
  const reply = (): AssistantMessage => {
    const last = messages.at(-1);
    if (last?.role === 'assistant') return last;
    messages.push({ role: 'assistant', content: '' });
    return reply();
  };
  for (const item of items) {
    if (item.type === 'message') {
      if (item.role === 'user') messages.push({ role: 'user', ...item.content });
      else if (item.content.images)
        throw new InputError(`input: only the user and tools send images, not the ${item.role}.`);
      else if (item.role === 'assistant') reply().content += item.content.content;
      else messages.push({ role: 'system', ...item.content });
    } else if (item.type === 'reasoning') {
      const thinking = (reply().reasoning_content ?? '') + thinkingIn(item);
      if (thinking) reply().reasoning_content = thinking;
    } else if (item.type === 'function_call' || item.type === 'custom_tool_call') {
      const written = item.type === 'function_call' ? item.arguments : JSON.stringify({ input: item.input });
      const made = { name: qualified(item.name, item.namespace), arguments: written };
      const turn = reply();
      turn.tool_calls ??= [];
      turn.tool_calls.push({ id: item.call_id, type: 'function', function: made });
    } else messages.push({ role: 'tool', tool_call_id: item.call_id, ...item.output });
  }
  return messages;
}
