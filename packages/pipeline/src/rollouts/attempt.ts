import { InputError, messageOf, type Progress, TemperkitError, untilAborted } from '@temperkit/core';
import { runAgentAttempt } from '../agents/attempt.ts';
import type { Domain } from '../inputs/domain.ts';
import { DeadlineError, GRACE_MS } from '../user-code/deadlines.ts';
import { type Attempt, type AttemptJob, type AttemptOptions, type AttemptState, runReply } from './episode.ts';

/** An interrupted attempt may still have to snapshot its world, and then to close it. */
const ENDING_MS = 2.5 * GRACE_MS;

/**
 * Runs an attempt in the way of its domain, from `job.state` if it was paused, until it ends or is paused.
 *
 * A failure is the runtime's fault or an environment's bug, and is thrown with the task's name. Training on what is left
 * would hide it, and could not be repeated.
 */
export async function runAttempt(
  { name, agent }: Domain,
  options: AttemptOptions,
  job: AttemptJob,
): Promise<Progress<AttemptState, Attempt>> {
  const { signal, interrupt, state = {} } = job;
  try {
    if (!agent) return await runReply(options, job);
    return await untilAborted(runAgentAttempt(agent, options, job), interrupt, ENDING_MS);
  } catch (cause) {
    const isAbort = signal.aborted && cause instanceof Error && cause.name === 'AbortError';
    if (isAbort || interrupt?.aborted) return { done: false, state };
    if (cause instanceof DeadlineError) throw cause;
    const place = `task ${options.task.id} of domains.${name}`;
    const message = `${agent ? 'An attempt' : 'Sampling'} failed on ${place}: ${messageOf(cause)}`;
    throw new (InputError.is(cause) ? InputError : TemperkitError)(message, { cause });
  }
}
