import { expect, it } from 'vitest';
import { taskOrder } from './task-order.ts';

const TASKS = Array.from({ length: 100 }, (_, id) => ({ id: String(id), messages: [] }));
const isHard = ({ id }) => id.endsWith('7');

/** Steps of four groups, of which only the hard tasks have a signal. */
function walk(order, stream, steps) {
  return Array.from({ length: steps }).flatMap(() => {
    const tasks = Array.from({ length: 4 }, () => stream.next().value);
    for (const task of tasks.filter(isHard)) order.noteSignal(task);
    return tasks;
  });
}

function taken(share, steps) {
  const order = taskOrder(TASKS, 1, share);
  return walk(order, order.all(), steps);
}

it('gives up to its share of the groups to tasks with a signal, and the rest to new tasks in the usual order', () => {
  const [plain, revisiting] = [taken(0, 25), taken(0.5, 25)];
  expect(plain.filter(isHard)).toHaveLength(10);
  expect(revisiting.filter(isHard).length).toBeGreaterThan(30);
  const fresh = [...new Set(revisiting)];
  expect(fresh.length).toBeGreaterThanOrEqual(50);
  expect(fresh).toEqual(plain.slice(0, fresh.length));
});

it('goes on from a snapshot as if it had not stopped', () => {
  const first = taskOrder(TASKS, 1, 0.5);
  const before = walk(first, first.all(), 10);
  const resumed = taskOrder(TASKS, 1, 0.5, JSON.parse(JSON.stringify(first.snapshot())));
  const stream = resumed.all();
  expect(before.map(() => stream.next().value)).toEqual(before);
  expect([...before, ...walk(resumed, stream, 10)]).toEqual(taken(0.5, 20));
});
