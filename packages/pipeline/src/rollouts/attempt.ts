import type { Progress } from '@temperkit/core';
import { runAgentAttempt } from '../agents/attempt.ts';
import type { Domain } from '../inputs/domain.ts';
import { type Attempt, type AttemptJob, type AttemptOptions, type AttemptState, runReply } from './episode.ts';

/** Runs an attempt in the way of its domain, from `job.state` if it was paused, until it ends or is paused. */
export function runAttempt(
  { agent }: Domain,
  options: AttemptOptions,
  job: AttemptJob,
): Promise<Progress<AttemptState, Attempt>> {
  return agent ? runAgentAttempt(agent, options, job) : runReply(options, job);
}
