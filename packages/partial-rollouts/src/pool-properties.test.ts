import { at, type Progress } from '@temperkit/core';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createRolloutPool } from './pool.ts';
import type { Group, Job } from './types.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const MANNERS = ['pauses', 'yields', 'throws', 'rejects on abort', 'ignores abort', 'hangs'] as const;
type Plan = { manner: (typeof MANNERS)[number]; ticks: number };

const plan = fc.record({ manner: fc.constantFrom(...MANNERS), ticks: fc.nat(12) });
const scenario = fc.integer({ min: 1, max: 4 }).chain((groupSize) =>
  fc.record({
    tasks: fc.array(fc.array(plan, { minLength: groupSize, maxLength: groupSize }), { maxLength: 8 }),
    groupSize: fc.constant(groupSize),
    groups: fc.integer({ min: 1, max: 4 }),
    lambda: fc.constantFrom(0.01, 0.3, 0.5, 0.75, 1),
    concurrency: fc.constantFrom(1, 3, Number.POSITIVE_INFINITY),
    maxRounds: fc.constantFrom(1, 3, undefined),
    // A server that is idle, or busy for ever.
    throttle: fc.constantFrom(
      undefined,
      ...[0, 99].map((queued) => ({ load: () => ({ queued, cacheUse: 0.1 }), everyMs: 50 })),
    ),
    graceMs: fc.constantFrom(0, 3),
    timeoutMs: fc.constant(1000),
  }),
);

/** Jobs that follow their plans, and a record of what they saw. An attempt's result lists the ticks that it made. */
function createWorld() {
  const running = new Set<string>();
  const seen = { overlaps: 0, mostRunning: 0, ticks: new Map<string, number>() };
  async function run({
    task,
    taskIndex,
    attempt,
    state = [],
    signal,
  }: Job<Plan[], number[]>): Promise<Progress<number[], number[]>> {
    const { manner, ticks } = at(task, attempt);
    if (manner === 'hangs') return new Promise(() => {});
    const name = `${taskIndex}.${attempt}`;
    if (running.has(name)) seen.overlaps++;
    seen.mostRunning = Math.max(seen.mostRunning, running.add(name).size);
    try {
      for (const made = [...state]; ; made.push(made.length)) {
        if (made.length === ticks && manner === 'throws') throw new Error('broken');
        if (made.length === ticks) return { done: true, result: made };
        if (manner === 'rejects on abort') signal.throwIfAborted();
        const isYielding = manner === 'yields' && made.length > state.length;
        if (isYielding || (signal.aborted && manner !== 'ignores abort')) return { done: false, state: made };
        await new Promise((resolve) => setTimeout(resolve, 1));
        seen.ticks.set(name, (seen.ticks.get(name) ?? 0) + 1);
      }
    } finally {
      running.delete(name);
    }
  }
  return { run, seen };
}

function expectedGroups(tasks: Plan[][]): Group<Plan[], number[]>[] {
  const fails = ({ manner }: Plan) => manner === 'throws' || manner === 'hangs';
  return tasks.map((task, taskIndex) => ({
    task,
    taskIndex,
    results: task.filter((each) => !fails(each)).map(({ ticks }) => Array.from({ length: ticks }, (_, i) => i)),
    failures: task.flatMap((each, attempt) =>
      fails(each) ? [{ attempt, error: expect.stringMatching(each.manner === 'hangs' ? 'timeoutMs' : 'broken') }] : [],
    ),
  }));
}

async function allRounds<T>(next: () => Promise<T[]>): Promise<T[][]> {
  const drain = async () => {
    const rounds: T[][] = [];
    for (let round = await next(); round.length > 0; round = await next()) rounds.push(round);
    return rounds;
  };
  const [rounds] = await Promise.all([drain(), vi.runAllTimersAsync()]);
  return rounds;
}

const inTaskOrder = <T extends { taskIndex: number }>(groups: T[]) =>
  groups.toSorted((a, b) => a.taskIndex - b.taskIndex);

it('hands over every group once and whole, repeats no work, and keeps within its concurrency', async () => {
  const property = fc.asyncProperty(scenario, async (options) => {
    const { run, seen } = createWorld();
    const rounds = await allRounds(createRolloutPool({ ...options, run }).next);
    expect(inTaskOrder(rounds.flat())).toEqual(expectedGroups(options.tasks));
    for (const round of rounds) expect(round).toEqual(inTaskOrder(round));
    expect(seen.overlaps).toBe(0);
    expect(seen.mostRunning).toBeLessThanOrEqual(Math.min(options.concurrency, options.groups * options.groupSize));
    for (const [taskIndex, task] of options.tasks.entries()) {
      for (const [attempt, { manner, ticks }] of task.entries()) {
        if (manner === 'hangs' || manner === 'rejects on abort') continue;
        expect(seen.ticks.get(`${taskIndex}.${attempt}`) ?? 0).toBe(ticks);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it('hands over the same groups when it is rebuilt from JSON before every round', async () => {
  const property = fc.asyncProperty(scenario, async (options) => {
    let restore: unknown;
    const rounds = await allRounds(async () => {
      const pool = createRolloutPool({ ...options, run: createWorld().run, restore });
      const round = await pool.next();
      restore = JSON.parse(JSON.stringify(pool.snapshot()));
      return round;
    });
    expect(inTaskOrder(rounds.flat())).toEqual(expectedGroups(options.tasks));
  });
  await fc.assert(property, { seed: 2 });
});

it('ends a round no sooner than λ·N·K attempts have, and keeps no group beyond maxRounds', async () => {
  let pastLambda = 0;
  const property = fc.asyncProperty(scenario, async (options) => {
    const { tasks, groups, groupSize, lambda, maxRounds = Number.POSITIVE_INFINITY } = options;
    const roundsIn = new Map<number, number>();
    let [taken, restore] = [0, undefined];
    await allRounds(async () => {
      while (roundsIn.size < groups && taken < tasks.length) roundsIn.set(taken++, 0);
      const pool = createRolloutPool({ ...options, run: createWorld().run, restore });
      const round = await pool.next();
      restore = pool.snapshot();
      const { unstarted, running, paused, ended } = pool.status();
      const [handed, quota] = [round.length * groupSize, lambda * roundsIn.size * groupSize];
      expect(handed + ended + unstarted + running + paused).toBe(roundsIn.size * groupSize);
      expect(handed + ended).toBeGreaterThanOrEqual(quota);
      expect(round.length > 0).toBe(roundsIn.size > 0);
      if (round.length === 1 && quota < groupSize - 1) pastLambda++;
      for (const { taskIndex } of round) roundsIn.delete(taskIndex);
      for (const [taskIndex, rounds] of roundsIn) roundsIn.set(taskIndex, rounds + 1);
      expect(Math.max(0, ...roundsIn.values())).toBeLessThan(maxRounds);
      return round;
    });
  });
  await fc.assert(property, { seed: 4 });
  // Rounds in which λ·N·K was reached before any group could be whole.
  expect(pastLambda).toBeGreaterThan(10);
});

it('at λ = 1 gives the next N tasks in every round, whatever order they finish in', async () => {
  const property = fc.asyncProperty(scenario, async (options) => {
    const { tasks, groups } = options;
    const rounds = await allRounds(createRolloutPool({ ...options, lambda: 1, run: createWorld().run }).next);
    const expected = Array.from({ length: Math.ceil(tasks.length / groups) }, (_, round) =>
      expectedGroups(tasks).slice(round * groups, (round + 1) * groups),
    );
    expect(rounds).toEqual(expected);
  });
  await fc.assert(property, { seed: 3 });
});
