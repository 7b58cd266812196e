/** The pool's own cost for an attempt, among 100,000 against among 10,000. A ratio near 1 means time in proportion. */
import { createRolloutPool, type Job } from '@temperkit/partial-rollouts';
import { type Comparison, median } from './comparison.ts';

const GROUP_SIZE = 8;

/** Every other group has a straggler, which ends once it has been paused. */
async function run({ taskIndex, attempt, state, signal }: Job<number, boolean>) {
  if (state || attempt > 0 || taskIndex % 2 > 0) return { done: true, result: 0 } as const;
  await new Promise((resolve) => signal.addEventListener('abort', resolve));
  return { done: false, state: true } as const;
}

/** The pool's width grows with the work too, so that a cost in the square of either would show. */
async function microsecondsEach(attempts: number): Promise<number> {
  const tasks = attempts / GROUP_SIZE;
  const pool = createRolloutPool({
    tasks: Array(tasks).keys(),
    groups: tasks / 10,
    groupSize: GROUP_SIZE,
    lambda: 0.75,
    run,
  });
  const start = performance.now();
  while ((await pool.next()).length > 0);
  return (1000 * (performance.now() - start)) / attempts;
}

export const scheduling: Comparison = {
  name: 'scheduling',
  async run({ repeats }) {
    const [few, many]: [number[], number[]] = [[], []];
    for (let round = 0; round < repeats; round++) {
      many.push(await microsecondsEach(100_000));
      few.push(await microsecondsEach(10_000));
    }
    const [ours, peer] = [median(many), median(few)];
    return [
      { name: 'scheduling', ours, peer, peerName: '10,000 attempts', unit: 'µs per attempt', ratio: peer / ours },
    ];
  },
};
