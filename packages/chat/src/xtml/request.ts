import { EFFORTS, type Effort, parseInput, type ToolSpec } from '@temperkit/core';
import { z } from 'zod';
import type { ResponseFormat, ToolChoice } from '../format.ts';
import { toolCallsSchema, toolsSchema } from '../tool-calls.ts';

export interface XtmlMessage {
  /** Roles other than `system`, `user`, `assistant` and `tool` are passed over. */
  role: string;
  content?: string | readonly { type: 'text'; text: string }[] | null;
  name?: string | null;
  reasoning_content?: string | null;
  /** Read where `reasoning_content` is missing or empty. */
  reasoning?: string | null;
  /** Give `arguments` as JSON text to keep its numbers and key order exactly. */
  tool_calls?:
    | readonly {
        id?: string | null;
        type?: 'function';
        function: { name: string; arguments?: string | object | null };
      }[]
    | null;
  tool_call_id?: string | null;
  /** On a system message, declares further tools in place of its content. */
  tools?: readonly ToolSpec[] | null;
}

export interface XtmlRequest {
  messages: readonly XtmlMessage[];
  tools?: readonly ToolSpec[] | null;
  tool_choice?: ToolChoice | { type: 'function'; function: { name: string } } | null;
  response_format?: ResponseFormat | null;
  /** False is instruct mode: no think channel and no effort. Default true. */
  thinking?: boolean;
  thinking_effort?: Effort | null;
  /** Default true. */
  add_generation_prompt?: boolean;
}

const text = z.string().nullish();
const parts = z.array(z.object({ type: z.literal('text'), text: z.string() }));
const message = z.object({
  role: z.string(),
  content: z.union([z.string(), parts], 'expected a string or a list of text parts').nullish(),
  name: text,
  reasoning_content: text,
  reasoning: text,
  tool_calls: toolCallsSchema.nullish(),
  tool_call_id: text,
  tools: toolsSchema.nullish(),
});
const schema = z.custom<object>((value) => typeof value === 'object' && value !== null, 'expected a JSON Schema');
const request = z.object({
  messages: z.array(message),
  tools: toolsSchema.nullish(),
  tool_choice: z
    .union([z.enum(['auto', 'required', 'none']), z.object({})], 'expected auto, required, none or a named function')
    .nullish(),
  response_format: z
    .discriminatedUnion('type', [
      z.object({ type: z.enum(['text', 'json_object']) }),
      z.object({ type: z.literal('json_schema'), json_schema: z.object({ schema }) }),
    ])
    .nullish(),
  thinking: z.boolean().default(true),
  thinking_effort: z.enum(EFFORTS).nullish(),
  add_generation_prompt: z.boolean().default(true),
});

export type CheckedMessage = z.infer<typeof message>;
export type CheckedRequest = z.infer<typeof request>;

export const checkRequest = (input: XtmlRequest): CheckedRequest => parseInput(request, input, 'The XTML request');
