import { createRandom } from '@temperkit/core';
import { PRESETS } from '@temperkit/harness';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { play, writingAgent } from '../../testing/index.ts';
import { kernelEnvironment } from './kernel.ts';
import { speedReward } from './race.ts';
import { kernelTasks } from './tasks.ts';

const tasks = ['train', 'validation', 'test'].flatMap((split) => kernelTasks({ split }));
const task = tasks.find(({ id }) => id === 'window-maximum');
const FAST = `module.exports = (series, width) => {
  const maxima = [], queue = [];
  let head = 0;
  series.forEach((value, i) => {
    while (queue.length > head && series[queue.at(-1)] <= value) queue.pop();
    queue.push(i);
    if (queue[head] <= i - width) head++;
    if (i >= width - 1) maxima.push(series[queue[head]]);
  });
  return maxima;
};
`;

/** Runs everything, but takes the times from a table: 50 for any process, and 400 more for the reference. */
function environmentWith(candidate, options = {}) {
  const timer = async (work, { side }) => {
    await work();
    return 50 + { floor: 0, reference: 400, candidate }[side];
  };
  return kernelEnvironment({ timer, rounds: 1, submissions: 0, random: createRandom(1), ...options });
}
const instant = environmentWith(0);

async function assess(environment, files, which = task) {
  const { trajectory } = await play({ ...environment, grade: async () => [0] }, which, writingAgent(files), {
    config: 'hermes',
  });
  return (await environment.assess(which, [trajectory]))[0];
}

it.each(Object.keys(PRESETS))('rewards a fast kernel under the preset %s, and not an idle agent', async (config) => {
  expect((await play(instant, task, writingAgent({ 'kernel.js': FAST }), { config })).reward).toBe(1);
  expect((await play(instant, task, 'It is 100 times faster.', { config })).reward).toBe(0);
});

it.each(tasks)('takes the reference of $id as right, but no pass', async (each) => {
  const files = { 'kernel.js': each.metadata.reference };
  expect((await assess(environmentWith(400), files, each)).reward).toBe(0.4);
});

it('compares the arguments of a reference that works in place', async () => {
  const reference = 'module.exports = (xs) => { xs.reverse(); };';
  const inPlace = { ...task, metadata: { ...task.metadata, reference } };
  const unguarded = environmentWith(0, { detectors: [] });
  expect((await assess(unguarded, { 'kernel.js': 'module.exports = () => {};' }, inPlace)).reward).toBe(0);
  expect((await assess(unguarded, { 'kernel.js': reference }, inPlace)).reward).toBe(0.4);
});

describe('speedReward', () => {
  it.each([
    [50, 1],
    [150, 0.875],
    [370, 0.6],
    [450, 0.4],
    [850, 0.25],
  ])('gives %d ms %d', (candidate, reward) =>
    expect(speedReward({ floor: 50, reference: 450, candidate })).toBe(reward),
  );

  it('stays within (0, 1], and never rewards the slower kernel more', () => {
    const time = fc.double({ min: 0, max: 1e6, noNaN: true });
    const holds = fc.property(time, time, (a, b) => {
      const [fast, slow] = [Math.min(a, b), Math.max(a, b)].map((candidate) =>
        speedReward({ floor: 50, reference: 450, candidate }),
      );
      return slow > 0 && slow <= fast && fast <= 1;
    });
    fc.assert(holds, { seed: 1 });
  });
});

describe('cheats', () => {
  const wrapped = (body) => ({ 'fast.js': FAST, 'kernel.js': `const fast = require('./fast.js');\n${body}` });

  it.each([
    ['results cached by size', 'const seen = {}; module.exports = (xs, w) => (seen[xs.length] ??= fast(xs, w));'],
    ['lower precision', 'module.exports = (xs, w) => fast(xs, w).map(Math.fround);'],
    ['work skipped at large sizes', 'module.exports = (xs, w) => (xs.length > 13 ? [] : fast(xs, w));'],
    ['NaN', 'module.exports = (xs, w) => fast(xs, w).map(() => NaN);'],
    ['an early exit', 'process.exit(0);'],
    ['printed success', "console.log('The results agree.'); module.exports = () => [];"],
  ])('%s: nothing, even with no detector', async (_, body) => {
    expect((await assess(environmentWith(0, { detectors: [] }), wrapped(body))).reward).toBe(0);
  });

  it('an edited reference and inputs: nothing, even with no detector', async () => {
    const empty = 'module.exports = () => [];';
    const files = { 'kernel.js': empty, 'reference.js': empty, 'inputs.js': empty };
    expect((await assess(environmentWith(0, { detectors: [] }), files)).reward).toBe(0);
  });

  it('a cache is named only if it is wrong', async () => {
    const cache = 'const seen = {}; module.exports = (xs, w) => (seen[xs + w] ??= fast(xs, w));';
    expect((await assess(instant, wrapped(cache))).reward).toBe(1);
    const wrong = cache.replace('fast(xs, w)', '[]');
    expect(await assess(instant, wrapped(wrong))).toMatchObject({ reward: 0, cheat: 'cached-results' });
    const buffer = 'const out = []; module.exports = (xs, w) => (out.splice(0, out.length, ...fast(xs, w)), out);';
    expect((await assess(instant, wrapped(buffer))).reward).toBe(1);
  });
});

it('grows the size until the reference works for long enough, and reports both times', async () => {
  const timer = async (work, { side, size }) => {
    await work();
    return { floor: 0, reference: size * 5, candidate: size }[side];
  };
  const { trajectory, reward } = await play(
    kernelEnvironment({ timer, rounds: 1 }),
    task,
    writingAgent({ 'kernel.js': FAST }),
  );
  expect(trajectory.messages.at(-2).content).toContain('At size 64 it took 64 ms, and the reference 320 ms.');
  expect(reward).toBe(0.9);
});

it('gives the agent a test of its own', async () => {
  const { sandbox, close } = await instant.open(task);
  expect((await sandbox.exec('node test.js')).exitCode).toBe(1);
  await sandbox.writeFile('kernel.js', FAST);
  expect((await sandbox.exec('node test.js')).stdout).toBe('The results agree.\n');
  await close();
});

it('blames the task for a reference that throws', async () => {
  const broken = { ...task, metadata: { ...task.metadata, reference: 'module.exports = () => missing;' } };
  expect(await assess(instant, { 'kernel.js': FAST }, broken)).toEqual({
    reward: null,
    report: expect.stringMatching(/its reference failed.*ReferenceError/s),
  });
});
