import { tokensUsed } from '@temperkit/budget-control';
import { type Effort, gradedMean, mean, shareOf, sum, type Task } from '@temperkit/core';
import { z } from 'zod';
import type { Domain, Harness } from '../attempts/domain.ts';
import { type Graded, type GradedAttempt, isUngraded } from './grade.ts';

/** `used` counts the budgeted tokens, and `sampled` all. Format 1 stored only the first two. */
export const outcomesSchema = z.array(
  z.object({
    reward: z.number().nullable(),
    used: z.number(),
    sampled: z.number().optional(),
    thinking: z.number().optional(),
    stopReason: z.string().optional(),
  }),
);
/** Of one task's attempts. */
export type Outcomes = z.output<typeof outcomesSchema>;

/** What is kept of an attempt that is measured and not trained on. */
export function outcomeOf({ reward, used, trajectory: { tokenCounts, stopReason, messages } }: GradedAttempt) {
  // A budget on thinking counts all of a reply that has no tags, though none of it is thinking.
  const isUntagged = tokenCounts.response === 0 && !messages.some((message) => 'reasoning_content' in message);
  const thinking = isUntagged ? 0 : tokenCounts.thinking;
  return { reward, used, sampled: tokensUsed(tokenCounts, 'output'), thinking, stopReason };
}

export interface GradedGroup extends Graded {
  domain: Domain;
  task: Task;
  effort?: Effort | null;
  /** Its place among the stage's groups, in the order that they were begun. */
  index: number;
  /** The one that all its attempts ran in. */
  harness: Harness | undefined;
}

/** How long some attempts were. Results that format 1 stored have only `tokens`. */
export type Lengths = {
  /** The mean count of budgeted tokens in an attempt. */
  tokens: number;
  /** The mean count of all that an attempt sampled. */
  sampledTokens?: number;
  /** The part of `sampledTokens` that was thinking. */
  thinkingTokens?: number;
  /** The share of attempts that were cut off, by a limit on tokens or turns. */
  truncatedShare?: number;
};

/** An attempt that ran into a limit on tokens or turns. */
const TRUNCATED = ['length', 'context', 'turns'];

export function lengthsOf(attempts: Outcomes): Lengths {
  const tokens = mean(attempts.map(({ used }) => used));
  const counted = attempts.filter(({ sampled }) => sampled !== undefined);
  if (counted.length === 0 && attempts.length > 0) return { tokens };
  return {
    tokens,
    sampledTokens: mean(counted.map(({ sampled = 0 }) => sampled)),
    thinkingTokens: mean(counted.map(({ thinking = 0 }) => thinking)),
    truncatedShare: shareOf(counted, ({ stopReason = '' }) => TRUNCATED.includes(stopReason)),
  };
}

/** The mean reward, if any attempt has one, the lengths, and what agents did. */
export function metricsOf(groups: readonly GradedGroup[]): Record<string, number> {
  const all = groups.flatMap(({ attempts }) => attempts.map(outcomeOf));
  const reward = isUngraded(all) ? undefined : { reward: gradedMean(all.map(({ reward }) => reward)) };
  return { ...reward, ...lengthsOf(all), ...agentMetrics(groups) };
}

/** What a step's agents did, and the share of all attempts that met an outage. Plain replies add nothing. */
function agentMetrics(groups: readonly GradedGroup[]): Record<string, number> {
  const lost = sum(groups.map(({ outages }) => outages.length));
  const outageShare = lost / (lost + sum(groups.map(({ attempts }) => attempts.length)));
  const agents = groups.filter(({ domain }) => domain.agent);
  if (agents.length === 0) return lost > 0 ? { outageShare } : {};
  const conversations = agents.flatMap(({ task, attempts }) => {
    const given = task.messages.filter(({ role }) => role === 'assistant').length;
    return attempts.map(({ trajectory }) =>
      trajectory.messages.filter((turn) => turn.role === 'assistant').slice(given),
    );
  });
  return {
    turns: mean(conversations.map((turns) => turns.length)),
    toolCalls: mean(conversations.map((turns) => turns.flatMap((turn) => turn.tool_calls ?? []).length)),
    outageShare,
  };
}

/** A group as a line of a trajectory log, which a report shows. */
export const logLineOf = ({ domain, task, effort, index, harness, outages, attempts }: GradedGroup) => ({
  ...{ domain: domain.name, task: task.id, effort, index, harness, attempts },
  ...(outages.length > 0 && { outages }),
});
