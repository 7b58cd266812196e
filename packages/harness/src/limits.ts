import { parseInput } from '@temperkit/core';
import { z } from 'zod';

/** A timer set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

const count = z.int().positive();

const limitsSchema = z.strictObject({
  /** Model turns in the whole attempt, those of subagents and summaries included. */
  turns: count.default(50),
  /** Model turns of one subagent. */
  subagentTurns: count.default(15),
  /** Tokens in one turn. */
  turnTokens: count.default(4096),
  /** Calls of one turn that run. The rest get an error. */
  callsPerTurn: count.default(16),
  toolTimeoutMs: count.max(LONGEST_TIMER_MS).default(120_000),
  /** Characters kept of one tool result, or of one file put in the system prompt. */
  resultChars: count.default(16_000),
  /** Characters after the prompt at which the context strategy acts. */
  historyChars: count.default(64_000),
});

export type Limits = z.output<typeof limitsSchema>;

export function resolveLimits(limits: Partial<Limits> = {}): Limits {
  const names = Object.keys(limitsSchema.shape).join(', ');
  return parseInput(limitsSchema, limits, 'limits', `Give whole numbers above 0 for any of ${names}.`);
}
