import {
  allOnceEnded,
  deriveSeed,
  hasImages,
  InputError,
  messageOf,
  type Progress,
  TemperkitError,
  untilAborted,
} from '@temperkit/core';
import { anySignal } from '@temperkit/core/node';
import { DeadlineError, GRACE_MS } from '@temperkit/environments';
import { inlineImages } from '@temperkit/images';
import { runAgentAttempt } from '../attempts/agent.ts';
import {
  type Attempt,
  type AttemptJob,
  type AttemptOptions,
  type AttemptState,
  runReply,
} from '../attempts/attempt.ts';
import { type Domain, drawHarness, type Harness } from '../attempts/domain.ts';

/** Several attempts at one task, in one harness. */
export interface Group extends Omit<AttemptOptions, 'seed'> {
  domain: Domain;
  size: number;
  /** With an attempt's number, these two decide all that is drawn. `key` is by default the task's id. */
  seed: number;
  key?: string | number;
}

/** For partial rollouts, which advance a group's attempts one by one. */
export interface Resumption extends Pick<AttemptJob, 'state' | 'freezer'> {
  attempt: number;
  /** Pauses it. A tool that has started is left to finish. */
  pause: AbortSignal;
}

/** An interrupted attempt may still have to snapshot its world, and then to close it. */
const ENDING_MS = 2.5 * GRACE_MS;

/**
 * Samples a group to its end or, given `only`, one of its attempts until that ends or is paused.
 *
 * A failure is the runtime's fault or an environment's bug, and is thrown with the task's name. Training on what is left
 * would hide it, and could not be repeated.
 */
export async function sampleGroup(
  { domain: { name, agent }, size, seed, ...shared }: Group,
  signal?: AbortSignal,
  only?: Resumption,
): Promise<{ ended: Attempt[]; paused: AttemptState[]; harness: Harness | undefined }> {
  const { task, key = task.id, harness = drawHarness(agent, seed, key) } = shared;
  const interrupt = only && signal ? signal : anySignal(signal);
  const job = { state: only?.state, freezer: only?.freezer, signal: only?.pause ?? interrupt, interrupt };
  // An attempt may be saved, or sent back from a worker, and is then read where the task's files are not.
  const inlined = hasImages(task.messages) && inlineImages(task.messages);

  async function advance(attempt: number): Promise<Progress<AttemptState, Attempt>> {
    try {
      const own = inlined ? { ...task, messages: await inlined } : task;
      const options = { ...shared, task: own, harness, seed: deriveSeed(seed, key, attempt) };
      if (!agent) return await runReply(options, job);
      return await untilAborted(runAgentAttempt(agent, options, job), interrupt, ENDING_MS);
    } catch (cause) {
      const isAbort = job.signal.aborted && cause instanceof Error && cause.name === 'AbortError';
      if (isAbort || interrupt.aborted) return { done: false, state: job.state ?? {} };
      if (cause instanceof DeadlineError) throw cause;
      const message = `${agent ? 'An attempt' : 'Sampling'} failed on task ${task.id} of domains.${name}: ${messageOf(cause)}`;
      throw new (InputError.is(cause) ? InputError : TemperkitError)(message, { cause });
    }
  }

  const ends = await allOnceEnded(only ? [advance(only.attempt)] : Array.from({ length: size }, (_, i) => advance(i)));
  // A tool that was cut short must not be saved as such. Back in its earlier world, the attempt will call it anew.
  interrupt.throwIfAborted();
  return {
    ended: ends.flatMap((end) => (end.done ? [end.result] : [])),
    paused: ends.flatMap((end) => (end.done ? [] : [end.state])),
    harness,
  };
}
