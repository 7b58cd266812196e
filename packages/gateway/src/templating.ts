/** A request as its model's template can take it. */
import { type ChatFormat, isXtml } from '@temperkit/chat';
import { InputError } from '@temperkit/core';
import { LRUCache } from 'lru-cache';
import type { TurnRequest } from './request.ts';

/** The request's other fields set these. */
const RESERVED = ['messages', 'tools', 'add_generation_prompt'];
const KEPT_VARIANTS = 8;
const variants = new WeakMap<ChatFormat, LRUCache<string, ChatFormat>>();

/** The format with a request's `chat_template_kwargs`. */
export function formatFor(format: ChatFormat, { variables = {} }: TurnRequest): ChatFormat {
  if (Object.keys(variables).length === 0) return format;
  const reserved = RESERVED.find((name) => name in variables);
  if (reserved) throw new InputError(`chat_template_kwargs: "${reserved}" is set by the server. Leave it out.`);
  if (!format.withVariables) throw new InputError("chat_template_kwargs: this model's chat format has no variables.");
  const kept = variants.get(format) ?? new LRUCache({ max: KEPT_VARIANTS });
  const key = JSON.stringify(variables);
  // Clients know the switch by Qwen's name for it.
  const alias = isXtml(format) && { thinking: variables.enable_thinking ?? format.thinking };
  const variant = kept.get(key) ?? format.withVariables({ ...alias, ...variables });
  variants.set(format, kept.set(key, variant));
  return variant;
}

/** The tools of which the turn must call one. None if it need not call any. */
export function requiredTools({ tools = [], toolChoice, toolName }: TurnRequest) {
  if (toolChoice !== 'required') return [];
  return tools.filter(({ function: { name } }) => name === (toolName ?? name));
}

/** XTML tells the model what kind of turn to take. A model's own template cannot, so do what needs no telling. */
export function within(format: ChatFormat, request: TurnRequest): TurnRequest {
  const { toolChoice, responseFormat: wanted } = request;
  if (toolChoice === 'required') {
    const told = isXtml(format) ? { tools: requiredTools(request) } : { toolChoice: undefined };
    return { ...request, ...told, responseFormat: undefined };
  }
  if (isXtml(format)) return request;
  const schema = wanted?.type === 'json_schema' ? wanted.json_schema.schema : { type: 'object' };
  return {
    ...request,
    ...(toolChoice === 'none' && { tools: undefined, toolChoice: undefined }),
    ...(wanted &&
      wanted.type !== 'text' && { responseFormat: { type: 'json_schema', json_schema: { schema, strict: true } } }),
  };
}

/** The request's prompt, were it the first of its conversation. */
export function promptOf(served: ChatFormat, request: TurnRequest): number[] {
  const format = formatFor(served, request);
  return format.prompt(request.messages, within(format, request)).tokens;
}
