import {
  EFFORTS,
  type Effort,
  type Message,
  parseInput,
  type Span,
  STOP_REASONS,
  type StopReason,
  type TokenCounts,
  type ToolSpec,
} from '@temperkit/core';
import { mediaSchema } from '@temperkit/images';
import { z } from 'zod';
import type { ResponseFormat, TurnOptions } from './format.ts';
import { toolsSchema } from './tool-calls.ts';

/** A span with the conversation that it spells. */
export interface Thread {
  span: Span;
  messages: Message[];
  effort: Effort | null;
  /** Those of its last turn, if it had any. */
  options?: TurnOptions;
  stopReason: StopReason;
}

/** A turn that has been started and not finished. Its span holds the whole context and the tokens sampled so far. */
export interface OpenTurn {
  span: Span;
  messages: Message[];
  effort: Effort | null;
  options?: TurnOptions;
  promptLength: number;
  /** The thread that this turn continues, if any. */
  thread: number | null;
}

/** All that a recorder knows, as plain JSON. */
export interface RecorderState {
  formatVersion: 1;
  threads: Thread[];
  /** The thread of each finished turn, in order. */
  turns: number[];
  tokenCounts: TokenCounts;
  open: OpenTurn | null;
}

const count = z.int().nonnegative();
const conversation = {
  span: z.object({
    tokens: z.array(count),
    media: z.array(mediaSchema).optional(),
    mask: z.array(count),
    logprobs: z.array(z.number()),
    versions: z.array(z.number()),
    effortRange: z.tuple([count, count]).optional(),
  }),
  messages: z.array(z.looseObject({ role: z.enum(['system', 'user', 'assistant', 'tool']), content: z.string() })),
  effort: z.enum(EFFORTS).nullable(),
  options: z
    .object({
      tools: z.custom<ToolSpec[]>((tools) => toolsSchema.safeParse(tools).success).optional(),
      toolChoice: z.enum(['auto', 'required', 'none']).optional(),
      responseFormat: z.custom<ResponseFormat>((format) => typeof format === 'object' && format !== null).optional(),
    })
    .optional(),
};
const schema: z.ZodType<RecorderState> = z.object({
  formatVersion: z.literal(1),
  threads: z.array(z.object({ ...conversation, stopReason: z.enum(STOP_REASONS) })),
  turns: z.array(count),
  tokenCounts: z.object({ thinking: count, response: count, toolArguments: count }),
  open: z.object({ ...conversation, promptLength: count, thread: count.nullable() }).nullable(),
});

/** A checked copy of a snapshot, or with none the state of a new recorder. */
export function restoreState(snapshot: RecorderState | undefined): RecorderState {
  if (!snapshot) {
    const tokenCounts = { thinking: 0, response: 0, toolArguments: 0 };
    return { formatVersion: 1, threads: [], turns: [], tokenCounts, open: null };
  }
  return parseInput(
    schema,
    snapshot,
    `createRecorder: "state" is not a recorder's snapshot`,
    'Pass what snapshot() returned.',
  );
}
