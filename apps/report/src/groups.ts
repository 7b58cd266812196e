/** A line of a trajectory log, as the page shows it. */
import type { Tokenizer } from '@temperkit/chat';
import { EFFORTS, sum, tryParseJson } from '@temperkit/core';
import { z } from 'zod';
import { clip } from './clip.ts';
import { piecesOf } from './pieces.ts';
import type { Attempt, Group, Outcome } from './report.ts';
import { messagesSchema, turnsOf } from './turns.ts';

/** A limit is a product of floats. */
const ROUNDING = 1e-9;
const CUT_OFF = ['length', 'context', 'turns'];

/** Most of a log is these, and checking each number would take longer than parsing it. */
const numbers = z.custom<number[]>(Array.isArray);
const attemptSchema = z.object({
  reward: z.number().nullable(),
  budgetedReward: z.number().nullish(),
  advantage: z.number().nullish(),
  used: z.number(),
  tokenRewards: z.array(numbers).optional(),
  trajectory: z.object({
    stopReason: z.string(),
    messages: messagesSchema,
    spans: z.array(z.object({ tokens: numbers, mask: numbers })),
  }),
});
const groupSchema = z.object({
  step: z.number(),
  domain: z.string(),
  task: z.string(),
  effort: z.enum(EFFORTS).nullish(),
  budget: z.number().nullish(),
  /** What the group was held to, which may be looser than the schedule. Format 1 had only this one. */
  multiplier: z.number().nullish(),
  scheduledMultiplier: z.number().nullish(),
  harness: z.record(z.string(), z.unknown()).optional(),
  attempts: z.array(attemptSchema),
  outages: z.array(z.string()).default([]),
});

export interface GroupContext {
  /** The least reward that counts as correct in a domain. */
  passReward(domain: string): number;
  tokenizer(): Promise<Tokenizer | undefined>;
}

function outcomesOf({ reward, used, trajectory }: z.output<typeof attemptSchema>, pass: number, limit?: number) {
  const outcomes: Outcome[] = [reward === null ? 'ungraded' : reward >= pass ? 'correct' : 'failed'];
  if (limit !== undefined && used > limit) outcomes.push('over-budget');
  if (CUT_OFF.includes(trajectory.stopReason)) outcomes.push('cut-off');
  return outcomes;
}

/** An outage leaves no trajectory, but is what a reader looks for when a grader fails. */
const lostAttempt = (reason: string): Attempt => ({
  ...{ outcomes: ['ungraded'], reward: null, used: 0, sampled: 0, stopReason: 'outage' },
  turns: [{ role: 'outage', content: clip(reason) }],
});

const describeHarness = (harness: Record<string, unknown>): string =>
  Object.entries(harness)
    .map(([module, variant]) => `${module}: ${variant}`)
    .join(', ');

/** `undefined` for a line of another shape, as a user's own stage may write. */
export async function groupOf(
  line: string,
  place: Pick<Group, 'stage' | 'offset'>,
  context: GroupContext,
): Promise<Group | undefined> {
  const logged = tryParseJson(line, groupSchema);
  if (!logged) return undefined;
  const { step, domain, task, effort, budget, harness, outages } = logged;
  const multiplier = logged.scheduledMultiplier ?? logged.multiplier;
  const hasLimit = typeof multiplier === 'number' && typeof budget === 'number';
  const limit = hasLimit ? Math.floor(multiplier * budget + ROUNDING) : undefined;
  const tokenizer = logged.attempts.some(({ tokenRewards }) => tokenRewards) ? await context.tokenizer() : undefined;
  const attempts = logged.attempts.map((attempt): Attempt => {
    const { reward, budgetedReward, advantage, used, tokenRewards, trajectory } = attempt;
    const { stopReason, messages, spans } = trajectory;
    return {
      outcomes: outcomesOf(attempt, context.passReward(domain), limit),
      reward,
      budgetedReward,
      advantage: advantage && Number(advantage.toFixed(3)),
      used,
      sampled: sum(spans.map(({ mask }) => sum(mask))),
      stopReason,
      turns: turnsOf(messages),
      pieces: tokenizer && tokenRewards && spans.map((span, i) => piecesOf(tokenizer, span, tokenRewards[i] ?? [])),
    };
  });
  return {
    ...{ ...place, step, domain, task, limit },
    effort: effort ?? undefined,
    harness: harness && describeHarness(harness),
    attempts: [...attempts, ...outages.map(lostAttempt)],
  };
}
