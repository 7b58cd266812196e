/** What the three chat APIs have in common: each reads a body into a request, and writes a turn as events or as one object. */

import { randomUUID } from 'node:crypto';
import type { ReplyDelta, Tokenizer } from '@temperkit/chat';
import { at, type Effort, InputError, isRecord, type Json, type Message, type ToolSpec } from '@temperkit/core';
import { z } from 'zod';
import { bytesOf } from '../fewest-tokens.ts';
import { contentOf, unreadImage } from '../images.ts';
import type { Refusal } from '../refusal.ts';
import type { TurnRequest } from '../request.ts';
import type { Turn } from '../turn.ts';
import type { StoredItems } from './stored-items.ts';

/** An object's `type`, where it has one, is also the event's name. */
export type ServerEvent = { type?: string; [field: string]: unknown } | '[DONE]';

export interface Call {
  stream: boolean;
  /** What a stream says while it has nothing to say. By default a comment. */
  ping?: ServerEvent;
  /** Returns the whole answer. The first `send` begins a stream, so whatever is refused before it gets a status. */
  run(send: (events: readonly ServerEvent[]) => void, signal: AbortSignal): Promise<object>;
  /** Throws what `run` would refuse, for a call that has yet to get its turn. */
  check?(): void;
  /** What ends a failed call whose status has been sent. */
  fail(refusal: Refusal): { events: ServerEvent[]; whole: object };
}

/** Its methods are called in this order, whether or not the events are sent. */
export interface Writer {
  start(inputTokens: number): ServerEvent[];
  delta(delta: ReplyDelta): ServerEvent[];
  end(turn: Turn): { events: ServerEvent[]; whole: object };
  /** In place of `end`, once a stream has begun. */
  fail(refusal: Refusal): ServerEvent[];
}

export interface Served {
  name: string;
  tokenizer: Tokenizer;
  items: StoredItems;
}

export interface Api {
  read(body: unknown, served: Served): { request: TurnRequest; stream: boolean; writer: Writer };
  errorOf(refusal: Refusal): object;
  /** The event that keeps a stream open, if the API has one. */
  ping?: ServerEvent;
}

export const newId = (prefix: string): string => prefix + randomUUID().replaceAll('-', '');
export const unixTime = (): number => Math.floor(Date.now() / 1000);

/** Clients write `null` for a field that they leave out. */
export const optional = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);
export const unsupported = (reason: string) => z.null({ error: reason }).optional();
export const jsonObject = z.custom<{ readonly [key: string]: Json }>(isRecord, 'expected an object');

const EFFORT_OF = {
  none: 'low',
  minimal: 'low',
  low: 'low',
  medium: 'high',
  high: 'high',
  xhigh: 'max',
  max: 'max',
} as const;
export const effortSchema = optional(
  z.enum(Object.keys(EFFORT_OF) as (keyof typeof EFFORT_OF)[]).transform((name): Effort => EFFORT_OF[name]),
);

export const samplingFields = {
  temperature: optional(z.number().min(0).max(2)),
  top_p: optional(z.number().gt(0).max(1)),
  // Clients of vLLM send 0 or -1 for none.
  top_k: optional(
    z
      .int()
      .min(-1)
      .transform((count) => (count > 0 ? count : undefined)),
  ),
  stream: optional(z.boolean()),
};
export const tokenCount = z.int().min(1);
export const stopStrings = z.array(z.string().min(1).max(1000)).max(16);

/** Of both Completions and Chat Completions. */
export const completionFields = {
  ...samplingFields,
  seed: optional(z.int()),
  stop: optional(z.preprocess((stop) => [stop].flat(), stopStrings)),
  stream_options: optional(z.object({ include_usage: optional(z.boolean()) })),
  n: optional(z.literal(1, 'send a request for each choice; they share their prompt')),
  logit_bias: optional(z.strictObject({}, 'is not supported')),
};

/** Content that is a string or a list of parts, as a list. */
export const partsOf = <T extends z.ZodType>(part: T, type = 'text') =>
  z.preprocess((content) => (typeof content === 'string' ? [{ type, text: content }] : (content ?? [])), z.array(part));

export const textPart = z.object({
  type: z.enum(['text', 'input_text', 'output_text'], {
    error: ({ input }) => `only text is supported here, not ${JSON.stringify(input)}`,
  }),
  text: z.string(),
});
export const textContent = partsOf(textPart).transform((parts) => parts.map(({ text }) => text).join('\n'));

const AS_DATA = 'this server reads no file and fetches no URL, so send the image itself in base64';
const dataUrl = z
  .string(AS_DATA)
  .regex(/^data:[^,]{0,200};base64,/i, AS_DATA)
  .transform(unreadImage);

/** Anthropic's. */
export const imageBlock = z.object({
  type: z.literal('image'),
  source: z
    .object({ type: z.literal('base64', AS_DATA), data: z.string() })
    .transform(({ data }) => unreadImage(`data:;base64,${data}`)),
});
const richPart = z
  .discriminatedUnion(
    'type',
    [
      textPart,
      z.object({
        type: z.literal('image_url'),
        image_url: z.preprocess((given) => Object(given).url ?? given, dataUrl),
      }),
      z.object({ type: z.literal('input_image'), image_url: dataUrl }),
      imageBlock,
    ],
    'only text and images are supported',
  )
  .transform((part) => ('text' in part ? part.text : 'source' in part ? part.source : part.image_url));

/** Text and images, as a message's `content` and `images`. */
export const richContent = partsOf(richPart).transform(contentOf);

/** Claude Code puts this in its system prompt for Anthropic's servers. It can change with each request. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\s*/;
export const systemContent = partsOf(textPart).transform((parts) =>
  parts.flatMap(({ text }) => (BILLING_LINE.test(text) ? text.replace(BILLING_LINE, '') || [] : text)).join('\n'),
);

export function toolSpec(
  name: string,
  description?: string,
  parameters?: ToolSpec['function']['parameters'],
): ToolSpec {
  return {
    type: 'function',
    function: { name, ...(description && { description }), ...(parameters && { parameters }) },
  };
}

export function withChoice(
  tools: readonly ToolSpec[],
  choice: TurnRequest['toolChoice'] | { name: string },
): Pick<TurnRequest, 'tools' | 'toolChoice' | 'toolName'> {
  if (typeof choice !== 'object') return { tools, toolChoice: tools.length > 0 ? choice : undefined };
  if (tools.some(({ function: { name } }) => name === choice.name))
    return { tools, toolChoice: 'required', toolName: choice.name };
  throw new InputError(`tool_choice: there is no tool named ${JSON.stringify(choice.name)}.`);
}

/** Many templates take one system message, and only as the first. */
export function conversationOf(messages: readonly Message[]): Message[] {
  const start = messages.findIndex(({ role }) => role !== 'system');
  if (start < 0) throw new InputError('The conversation needs a message from the user.');
  if (messages.at(-1)?.role === 'assistant') {
    throw new InputError("The last message is the assistant's. Continuing one is not supported.");
  }
  const content = messages
    .slice(0, start)
    .flatMap(({ content }) => content || [])
    .join('\n\n');
  return [...(content ? [{ role: 'system' as const, content }] : []), ...messages.slice(start)];
}

/** In OpenAI's shape, for every sampled token: thinking, calls and the end token too. */
export function logprobsOf({ tokens, logprobs }: Turn['sample'], tokenizer: Tokenizer): object[] {
  const spell = bytesOf(tokenizer);
  return tokens.map((id, i) => {
    const bytes = spell(id);
    return { token: Buffer.from(bytes).toString(), logprob: at(logprobs, i), bytes: [...bytes], top_logprobs: [] };
  });
}

export function openAiError({ status, message, code }: Refusal) {
  const type = status === 429 ? 'rate_limit_error' : status >= 500 ? 'server_error' : 'invalid_request_error';
  return { error: { message, type, param: null, code } };
}
