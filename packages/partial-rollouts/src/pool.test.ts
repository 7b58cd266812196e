import { InputError, type Progress } from '@temperkit/core';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { createRolloutPool } from './pool.ts';
import type { Job } from './types.ts';

beforeEach(() => void vi.useFakeTimers({ loopLimit: 20_000 }));
afterEach(() => void vi.useRealTimers());

/** Runs the fake clock until nothing is left to happen, and returns what `promise` does. */
async function settled<T>(promise: Promise<T>): Promise<T> {
  const [result] = await Promise.all([promise, vi.runAllTimersAsync()]);
  return result;
}

/** A task lists how many ticks each attempt takes. The state is the ticks so far; the result is where it resumed. */
async function tick({ task, attempt, state = 0, signal }: Job<number[], number>): Promise<Progress<number, number>> {
  for (let done = state; done < (task[attempt] ?? 0); done++) {
    if (signal.aborted) return { done: false, state: done };
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
  return { done: true, result: state };
}

const never = () => new Promise<never>(() => {});
const shape = { groups: 2, groupSize: 2, lambda: 0.75 };
const uneven = [
  [1, 5],
  [2, 100],
];

describe('a round', () => {
  it('ends at λ, and the straggler resumes where it stopped', async () => {
    const pool = createRolloutPool({ ...shape, tasks: uneven, run: tick });
    expect(await settled(pool.next())).toEqual([{ task: [1, 5], taskIndex: 0, results: [0, 0], failures: [] }]);
    expect(await settled(pool.next())).toEqual([{ task: [2, 100], taskIndex: 1, results: [0, 5], failures: [] }]);
    expect(await pool.next()).toEqual([]);
  });

  it('runs past λ until a group is complete', async () => {
    const pool = createRolloutPool({
      ...shape,
      lambda: 0.5,
      tasks: [
        [1, 100],
        [1, 50],
      ],
      run: tick,
    });
    expect(await settled(pool.next())).toMatchObject([{ taskIndex: 1 }]);
  });

  it('is not lengthened by the rounding of λ·N·K', async () => {
    const tasks = Array.from({ length: 100 }, (_, i) => [1 + 3 * i]);
    const pool = createRolloutPool({ tasks, groups: 100, groupSize: 1, lambda: 0.55, run: tick });
    expect(await settled(pool.next())).toHaveLength(55);
  });

  it('starts paused attempts before new ones, and takes no more of an endless source than it needs', async () => {
    let taken = 0;
    function* tasks() {
      for (;;) yield uneven[taken++] ?? [1, 1];
    }
    const run = vi.fn(tick);
    const pool = createRolloutPool({ ...shape, tasks: tasks(), run });
    await settled(pool.next());
    run.mockClear();
    await settled(pool.next());
    expect(run.mock.calls.map(([job]) => `${job.taskIndex}.${job.attempt}`)).toEqual(['1.1', '2.0', '2.1']);
    expect(taken).toBe(3);
  });

  it('schedules 100,000 attempts', async () => {
    const tasks = Array.from({ length: 12_500 }, (_, i) => i);
    const run = async () => ({ done: true, result: 1 }) as const;
    const pool = createRolloutPool({ tasks, groups: tasks.length, groupSize: 8, lambda: 1, concurrency: 64, run });
    expect((await pool.next()).flatMap(({ results }) => results)).toHaveLength(100_000);
  });

  it('makes a bounded number of calls per attempt, over 100,000 attempts with stragglers in every round', async () => {
    let calls = 0;
    const run = async ({ taskIndex, attempt, state, signal }: Job<number, boolean>) => {
      calls++;
      if (state || attempt > 0 || taskIndex % 2 > 0) return { done: true, result: 1 } as const;
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      return { done: false, state: true } as const;
    };
    const tasks = Array.from({ length: 12_500 }, (_, i) => i);
    const pool = createRolloutPool({ tasks, groups: 500, groupSize: 8, lambda: 0.75, run });
    let handed = 0;
    for (let groups = await pool.next(); groups.length > 0; groups = await pool.next()) handed += groups.length;
    expect([handed, calls]).toEqual([12_500, 106_250]);
  });

  it('does not wait for a job that outlasts the grace, but settled() does', async () => {
    const run = (job: Job<number[], number>) => tick({ ...job, signal: new AbortController().signal });
    const pool = createRolloutPool({ ...shape, tasks: uneven, graceMs: 0, run });
    const statuses = async () => [await pool.next().then(pool.status), await pool.settled().then(pool.status)];
    expect(await settled(statuses())).toMatchObject([
      { running: 1, ended: 1 },
      { running: 0, ended: 2 },
    ]);
  });
});

describe('a job that misbehaves', () => {
  it('fails alone if it throws at once or returns something else', async () => {
    const run = ({ attempt }: Job<number, never>) => {
      if (attempt === 0) throw new Error('no disk');
      return Promise.resolve(JSON.parse(attempt === 1 ? '7' : '{"done": true, "result": 7}'));
    };
    const [group] = await createRolloutPool({ tasks: [0], groups: 1, groupSize: 3, lambda: 1, run }).next();
    expect(group?.results).toEqual([7]);
    expect(group?.failures).toEqual([
      { attempt: 0, error: 'no disk' },
      { attempt: 1, error: expect.stringContaining('run must return') },
    ]);
  });

  it.each([
    ['an error of its own', () => new Error('Request was aborted.')],
    ['a wrapped reason', (cause) => new TypeError('fetch failed', { cause })],
    ['a string', () => 'canceled'],
  ])('is paused, and called again from its last state, if it answers the abort with %s', async (_, errorFor) => {
    const run = async (job: Job<number[], number>) => {
      const progress = await tick(job);
      if (!progress.done) throw errorFor(job.signal.reason);
      return progress;
    };
    const pool = createRolloutPool({ ...shape, tasks: uneven, run });
    await settled(pool.next());
    expect(await settled(pool.next())).toMatchObject([{ taskIndex: 1, results: [0, 0], failures: [] }]);
  });

  it('holds up no later group if it hangs', async () => {
    const run = (job: Job<number[], number>) => (job.taskIndex === 0 && job.attempt === 0 ? never() : tick(job));
    const pool = createRolloutPool({ ...shape, tasks: new Array(4).fill([1, 1]), run });
    for (const taskIndex of [1, 2, 3]) expect(await settled(pool.next())).toMatchObject([{ taskIndex }]);
  });
});

describe('stopping and restoring', () => {
  it('rejects with the reason of its signal, and the snapshot holds all that was not handed over', async () => {
    const controller = new AbortController();
    const options = { ...shape, lambda: 1, tasks: uneven, run: tick };
    const pool = createRolloutPool({ ...options, signal: controller.signal });
    setTimeout(() => controller.abort(new Error('interrupted')), 10);
    await settled(expect(pool.next()).rejects.toThrow('interrupted'));
    const restored = createRolloutPool({ ...options, restore: pool.snapshot() });
    expect(await settled(restored.next())).toMatchObject([{ results: [0, 0] }, { results: [0, 10] }]);
  });

  it('shares nothing with a snapshot, though a job changes its state in place', async () => {
    const saved = {
      formatVersion: 1,
      taken: 1,
      groups: [{ taskIndex: 0, attempts: [{ status: 'paused', state: [1] }] }],
    };
    const run = async ({ state = [] }: Job<number, number[]>) => ({ done: true, result: state.push(2) }) as const;
    const restore = structuredClone(saved);
    const pool = createRolloutPool({ tasks: [0], groups: 1, groupSize: 1, lambda: 1, run, restore });
    const before = pool.snapshot();
    expect(await pool.next()).toMatchObject([{ results: [2] }]);
    expect([restore, before]).toEqual([saved, saved]);
  });

  it('refuses a snapshot that does not fit', async () => {
    const options = { ...shape, tasks: uneven, run: tick };
    const pool = createRolloutPool(options);
    await settled(pool.next());
    const restore = pool.snapshot();
    expect(() => createRolloutPool({ ...options, restore, groupSize: 3 })).toThrow('groups of 2');
    expect(() => createRolloutPool({ ...options, restore, tasks: [] })).toThrow('had taken 2 tasks');
    expect(() => createRolloutPool({ ...options, restore: { ...Object(restore), formatVersion: 2 } })).toThrow(
      'formatVersion',
    );
  });
});

it.each([{ lambda: 0 }, { lambda: 1.5 }, { groups: 0 }, { groupSize: 1.5 }, { concurrency: 0 }])(
  'refuses %o',
  (bad) => {
    expect(() => createRolloutPool({ ...shape, tasks: uneven, run: tick, ...bad })).toThrow(InputError);
  },
);

it('refuses a second round during the first', async () => {
  const pool = createRolloutPool({ ...shape, tasks: uneven, run: tick });
  const first = pool.next();
  await expect(pool.next()).rejects.toThrow('during a round');
  expect(await settled(first)).toHaveLength(1);
});
