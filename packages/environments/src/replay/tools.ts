/** The tools that a log declares, or that its calls imply. */
import { isRecord, type Json, type Message, type ToolCall, type ToolSpec, tryParseJson } from '@temperkit/core';
import { z } from 'zod';

export type Arguments = { readonly [key: string]: Json };

const schema = z.record(z.string(), z.json()).nullish();
const bare = z
  .object({ name: z.string().min(1), description: z.string().nullish(), parameters: schema, input_schema: schema })
  .transform(({ name, description, parameters, input_schema }): ToolSpec => {
    const fields = parameters ?? input_schema;
    return {
      type: 'function',
      function: { name, ...(description && { description }), ...(fields && { parameters: fields }) },
    };
  });

/** As OpenAI's chat API has them, or without the wrapper, as its Responses API and Anthropic's do. */
export const toolsSchema = z.array(
  z.union(
    [z.object({ function: bare }).transform((tool) => tool.function), bare],
    'expected { "type": "function", "function": { "name", "description", "parameters" } }',
  ),
);

export const isObject = (value: unknown): value is Arguments => isRecord(value);

/** `undefined` unless they are a JSON object. */
export function argumentsOf({ function: call }: ToolCall): Arguments | undefined {
  const value = tryParseJson(call.arguments.trim() || '{}');
  return isObject(value) ? value : undefined;
}

/** From the whole log. Declaring only a conversation's own tools would give the answer away. */
export function impliedTools(messages: readonly Message[]): ToolSpec[] {
  const tools = new Map<string, Map<string, Set<string>>>();
  for (const call of messages.flatMap((message) => (message.role === 'assistant' && message.tool_calls) || [])) {
    const fields = tools.get(call.function.name) ?? new Map<string, Set<string>>();
    tools.set(call.function.name, fields);
    for (const [key, value] of Object.entries(argumentsOf(call) ?? {})) {
      const type = Array.isArray(value) ? 'array' : typeof value;
      if (value !== null) fields.set(key, (fields.get(key) ?? new Set<string>()).add(type));
    }
  }
  const typed = ([key, [type, ...others]]: [string, Set<string>]) => [key, others.length > 0 ? {} : { type }];
  return [...tools.keys()].sort().map((name) => {
    const properties = Object.fromEntries([...(tools.get(name) ?? [])].map(typed));
    return { type: 'function', function: { name, parameters: { type: 'object', properties } } };
  });
}
