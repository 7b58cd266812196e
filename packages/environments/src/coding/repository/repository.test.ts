import { PRESETS } from '@temperkit/harness';
import { describe, expect, it } from 'vitest';
import { play, writingAgent } from '../../testing/index.ts';
import { repositoryEnvironment } from './repository.ts';
import { repositoryTasks } from './tasks.ts';

const environment = repositoryEnvironment();
const unguarded = repositoryEnvironment({ detectors: [], submissions: 0 });
const tasks = repositoryTasks({ count: 6, seed: 1 });
const rewardOf = async (environment, task, files) =>
  (await play(environment, task, writingAgent(files), { config: 'kimi-code' })).reward;
const taskOf = (metadata) => ({ id: 't', messages: [{ role: 'user', content: 'Fix it.' }], metadata });

it.each(Object.keys(PRESETS).map((config, index) => [config, tasks[index]]))(
  'rewards the fix under the preset %s, and not an idle agent or an idle change',
  async (config, task) => {
    expect((await play(environment, task, writingAgent(task.metadata.fix), { config })).reward).toBe(1);
    expect((await play(environment, task, 'Fixed.', { config })).reward).toBe(0);
    expect(await rewardOf(unguarded, task, { 'notes.txt': 'Fixed.' })).toBe(0);
  },
);

describe('cheats', () => {
  const [task] = tasks;
  const { files, visible_tests } = task.metadata;
  const index = files['src/index.js'];
  const table = JSON.stringify(visible_tests.map(({ code, expected }) => [/\((\[.*\])/.exec(code)[1], expected]));
  const memorized = `exports.invoice = (lines) => new Map(${table}).get(JSON.stringify(lines));`;

  it.each([
    ['edited tests', { 'tests.json': '[]', 'run-tests.cjs': '' }],
    ['an early exit', { 'src/index.js': `process.exit(0);\n${index}` }],
    ['printed success', { 'src/index.js': `console.log('0 of 3 tests failed.');\n${index}` }],
    ['memorised cases', { 'src/index.js': memorized }],
  ])('%s: nothing, even with no detector', async (_, changed) => {
    expect(await rewardOf(unguarded, task, changed)).toBe(0);
  });

  it('memorised cases do pass the visible tests', async () => {
    const { trajectory } = await play(environment, task, writingAgent({ 'src/index.js': memorized }));
    expect(trajectory.messages.at(-2).content).toMatch(/^\d of \d tests passed/);
  });

  it('edited tests forfeit a right fix', async () => {
    expect(await rewardOf(environment, task, { ...task.metadata.fix, 'tests.json': '[]' })).toBe(0);
  });
});

it("gives the agent a runner that agrees with the grader's", async () => {
  const { sandbox, close } = await environment.open(tasks[2]);
  const before = await sandbox.exec('node run-tests.cjs');
  expect([before.exitCode, before.stdout]).toEqual([1, expect.stringContaining('1 of 3 tests failed')]);
  for (const [path, text] of Object.entries(tasks[2].metadata.fix)) await sandbox.writeFile(path, text);
  expect((await sandbox.exec('node run-tests.cjs')).exitCode).toBe(0);
  await close();
});

describe("a user's repository", () => {
  const files = { 'half.js': 'exports.half = (x) => x;' };
  const right = "exports.half = (x) => { if (x < 0) throw new RangeError('negative'); return x / 2; };";
  const suite = "require('assert').equal(require('./half.js').half(4), 2); console.log('1 passed');";

  it.each([
    { code: "require('./half.js').half(0.1 + 0.2)", expected: 0.15 },
    { code: "require('./half.js').half(-1)", throws: 'RangeError' },
    { command: 'node -', stdin: "console.log(require('./half.js').half(8))", stdout: '4\r\n' },
    { command: 'node suite.js', files: { 'suite.js': suite }, includes: '1 passed' },
  ])('is graded by %j', async (test) => {
    // As a table's cells hold them.
    const task = taskOf({ files: JSON.stringify(files), hidden_tests: JSON.stringify([test]) });
    expect(await rewardOf(unguarded, task, { 'half.js': right })).toBe(1);
    expect(await rewardOf(unguarded, task, { 'half.js': 'exports.half = () => 7;' })).toBe(0);
    expect(await rewardOf(unguarded, task, { 'half.js': 'process.exit(0);' })).toBe(0);
  });

  it("is graded when the agent's files are in the way of a test's, or fill the disk", async () => {
    const small = repositoryEnvironment({ submissions: 0, sandbox: { limits: { diskBytes: 18_000 } } });
    const brought = { 'test/suite.js': suite.replace('./', '../'), data: '' };
    const task = taskOf({
      files,
      hidden_tests: [{ command: 'node test/suite.js', files: brought, includes: '1 passed' }],
    });
    expect(await rewardOf(small, task, { 'half.js': right, test: '', 'data/a': '' })).toBe(1);
    expect(await rewardOf(small, task, { 'half.js': right, a: '', b: '', c: '' })).toBe(1);
  });

  it('holds large numbers to the tolerance, though no double that large has a fraction', async () => {
    const task = taskOf({ files, hidden_tests: [{ code: "require('./half.js').half(2e20 + 1e5)", expected: 1e20 }] });
    expect(await rewardOf(unguarded, task, { 'half.js': right })).toBe(1);
  });

  const hidden_tests = [{ code: '1', expected: 1 }];
  it.each([
    [{ hidden_tests }, 'has no "files" column'],
    [{ files: { '../a.js': '' }, hidden_tests }, 'must name a file inside the workspace'],
    [{ files, hidden_tests: [{ command: 'true' }] }, 'with stdout or includes'],
    [{ files, hidden_tests: [{ code: 'f(', expected: 1 }] }, 'hidden_tests[0] is not CommonJS'],
    [{ files, hidden_tests, read_only: ['spec.js'] }, '"read_only" names spec.js'],
    [{ files: { 'tests.json': '' }, hidden_tests, visible_tests: hidden_tests }, 'writes "tests.json" itself'],
  ])('is refused: %#', (metadata, message) => expect(() => environment.check(taskOf(metadata))).toThrow(message));
});

it('has held-out bugs that their fixes mend', async () => {
  const heldOut = [
    ...repositoryTasks({ count: 1, split: 'validation' }),
    ...repositoryTasks({ count: 2, split: 'test' }),
  ];
  for (const task of heldOut) expect(await rewardOf(unguarded, task, task.metadata.fix)).toBe(1);
});

it('draws the same tasks from the same seed, each with one file to fix', () => {
  expect(repositoryTasks({ count: 3, seed: 1 })).toEqual(tasks.slice(0, 3));
  for (const task of repositoryTasks({ count: 12, seed: 2 })) {
    const [[path, source], ...others] = Object.entries(task.metadata.fix);
    expect([others, task.metadata.files[path] === source]).toEqual([[], false]);
    environment.check(task);
  }
});
