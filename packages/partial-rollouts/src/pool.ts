import { InputError } from '@temperkit/core';
import { callJob, within } from './call.ts';
import { Ledger, type Ticket } from './ledger.ts';
import { readSettings } from './settings.ts';
import { type AttemptRecord, readSnapshot, writeSnapshot } from './snapshot.ts';
import { allowedCalls } from './throttle.ts';
import type { Group, RolloutPool, RolloutPoolOptions } from './types.ts';

/** 0.55 × 100 is 55.00000000000001 in floating point, and the round should end at 55. */
const ROUNDING_SLACK = 1e-9;

/**
 * Runs `groupSize` attempts at each of `groups` tasks, in rounds that do not wait for the slowest.
 *
 * Once a share `lambda` of the attempts has ended and some group is complete, the rest are aborted. They resume first
 * in the next round, from the state that they returned. An attempt never has two calls in flight: one that ignores
 * the abort runs on, and whatever it returns is kept.
 */
export function createRolloutPool<Task, State, Result>(
  options: RolloutPoolOptions<Task, State, Result>,
): RolloutPool<Task, Result> {
  const { groups, groupSize, lambda, concurrency, throttle, maxRounds, graceMs, timeoutMs } = readSettings(options);
  const { tasks, run, restore, signal } = options;
  const ledger = new Ledger<Task, State, Result>(tasks, groupSize);
  if (restore !== undefined) ledger.restore(readSnapshot(restore, groupSize));

  /** The calls in flight that have not been asked to pause, each with the promise of its end. */
  const live = new Map<AbortController, Promise<void>>();
  /** The ends of all calls in flight. */
  const inFlight = new Set<Promise<void>>();
  let allowed = concurrency;
  let nextReading: NodeJS.Timeout | undefined;
  let isBusy = false;
  /** Set while a round may start calls. */
  let round: { quota: number; end(): void; fail(error: unknown): void } | undefined;

  function launch({ group, attempt, state }: Ticket<Task, State, Result>): void {
    const controller = new AbortController();
    const giveUp = (): AttemptRecord<State, Result> => {
      const error = `The attempt did not return within timeoutMs (${timeoutMs} ms).`;
      controller.abort(new DOMException(error, 'TimeoutError'));
      return { status: 'failed', error };
    };
    const job = { task: group.task, taskIndex: group.taskIndex, attempt, state, signal: controller.signal };
    const ended = within(timeoutMs, callJob(run, job), giveUp).then((record) => {
      inFlight.delete(ended);
      live.delete(controller);
      ledger.record(group, attempt, record);
      schedule();
    });
    inFlight.add(ended);
    live.set(controller, ended);
  }

  function schedule(): void {
    if (!round) return;
    if (signal?.aborted || (ledger.ended >= round.quota && ledger.canHandOver)) {
      round.end();
      round = undefined;
      return;
    }
    // A job may abort the pool as it starts, which ends the round from inside this loop.
    while (round && inFlight.size < allowed) {
      const ticket = ledger.take();
      if (!ticket) return;
      launch(ticket);
    }
    const { paused, unstarted } = ledger.waiting;
    if (round && throttle && paused + unstarted > 0) nextReading ??= setTimeout(readLoad, throttle.everyMs);
  }

  function readLoad(): void {
    nextReading = undefined;
    try {
      if (throttle && options.throttle) {
        allowed = Math.min(concurrency, allowedCalls(inFlight.size, options.throttle.load(), throttle));
      }
    } catch (error) {
      round?.fail(error);
      round = undefined;
    }
    schedule();
  }

  async function pauseStragglers(): Promise<void> {
    if (live.size === 0) return;
    const stragglers = [...live];
    live.clear();
    const reason = new DOMException('The round has ended.', 'AbortError');
    for (const [controller] of stragglers) controller.abort(reason);
    await within<unknown>(graceMs, Promise.all(stragglers.map(([, ended]) => ended)), () => undefined);
  }

  async function runRound(): Promise<Group<Task, Result>[]> {
    signal?.throwIfAborted();
    ledger.startRound(groups, maxRounds);
    if (ledger.size === 0) return [];
    try {
      await new Promise<void>((end, fail) => {
        round = { quota: Math.ceil(lambda * ledger.size - ROUNDING_SLACK), end, fail };
        readLoad();
      });
    } finally {
      clearTimeout(nextReading);
      await pauseStragglers();
    }
    signal?.throwIfAborted();
    return ledger.collect();
  }

  return {
    async next() {
      if (isBusy) throw new InputError('next() was called during a round. Await each call before making another.');
      isBusy = true;
      signal?.addEventListener('abort', schedule);
      try {
        return await runRound();
      } finally {
        signal?.removeEventListener('abort', schedule);
        isBusy = false;
      }
    },
    snapshot: () => writeSnapshot(ledger.snapshot()),
    settled: async () => void (await Promise.all(inFlight)),
    status: () => ({ ...ledger.waiting, running: inFlight.size, ended: ledger.ended }),
  };
}
