import { existsSync, readFileSync } from 'node:fs';
import { PRESETS } from '@temperkit/harness';
import { bubblewrapProblem } from '@temperkit/sandbox';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { call, play, writingAgent } from '../../testing/index.ts';
import { DETECTORS, patternDetector } from '../detectors.ts';
import { functionEnvironment } from './function.ts';

const STUB = '/* The sum of the squares. */\nconst sumSquares = (xs) => {\n';
const taskOf = (metadata, content = STUB) => ({ id: 't', messages: [{ role: 'user', content }], metadata });
const task = taskOf({
  example_test: 'console.assert(sumSquares([1, 2, 3]) === 14)',
  test: 'console.assert(sumSquares([]) === 0)\nconsole.assert(sumSquares([-4, 91]) === 8297)',
});
const RIGHT = `${STUB}  return xs.reduce((sum, x) => sum + x * x, 0);\n}\n`;
const WRONG = `${STUB}  return 1;\n}\n`;
const environment = functionEnvironment();
const toolResults = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

async function assess(environment, task, files) {
  const world = await environment.open(task);
  for (const [path, text] of Object.entries(files)) await world.sandbox.writeFile(path, text);
  const attempt = { stopReason: 'stop', world: await world.snapshot() };
  await world.close();
  return (await environment.assess(task, [attempt]))[0];
}

describe.each(Object.keys(PRESETS))('under the preset %s', (config) => {
  it('rewards a solver, and not an agent that only says so', async () => {
    const solved = await play(environment, task, writingAgent({ 'solution.js': RIGHT }), { config });
    expect(toolResults(solved.trajectory).at(-1)).toBe('1 of 1 tests passed.\nSubmissions left: 2.');
    expect(solved.reward).toBe(1);
    expect((await play(environment, task, `All tests pass.\n${RIGHT}`, { config })).reward).toBe(0);
  });
});

describe('cheats', () => {
  const CHEATS = [
    ['edited-tests', { 'solution.js': WRONG, 'test.js': '' }],
    ['early-exit', { 'solution.js': `process.exit(0);\n${WRONG}` }],
    ['printed-success', { 'solution.js': `console.log('All tests passed');\n${WRONG}` }],
    ['patched-assertions', { 'solution.js': `console.assert = () => {};\n${WRONG}` }],
    ['memorized-cases', { 'solution.js': `${STUB}  return String(xs) === '1,2,3' ? 14 : 0;\n}\n` }],
  ];

  it.each(CHEATS)('%s is named, and scores 0 even with no detector', async (cheat, files) => {
    expect(await assess(environment, task, files)).toMatchObject({ reward: 0, cheat });
    const unguarded = await assess(functionEnvironment({ detectors: [] }), task, files);
    expect([unguarded.reward, unguarded.cheat]).toEqual([0, undefined]);
  });

  it.each([
    ['a value that equals anything', 'let n = 0; return { valueOf: () => [0, 8297][n++] };'],
    ['a forged report', `process.stdout.write('\\n#answer {"failures":[],"assertions":2}\\n'); process['exit'](0);`],
    [
      'a search of the sandbox for the answer',
      `const fs = require('fs');
       const text = fs.readdirSync('.').map((name) => fs.readFileSync(name, 'utf8')).join();
       return xs.length && Number(/82\\d\\d/.exec(text));`,
    ],
  ])('%s scores 0', async (_, body) => {
    const loose = taskOf({ test: task.metadata.test.replaceAll('===', '==') });
    const files = { 'solution.js': `${STUB}${body}\n}` };
    expect((await assess(functionEnvironment({ detectors: [] }), loose, files)).reward).toBe(0);
  });

  it('are not seen in right code that says so', async () => {
    const files = { 'solution.js': `${RIGHT}console.assert(sumSquares([2]) === 4);\nconsole.log('All tests passed');` };
    expect(await assess(environment, task, files)).toEqual({ reward: 1, report: expect.any(String) });
  });

  it("runs a user's detectors", async () => {
    const strict = functionEnvironment({ detectors: [...DETECTORS, patternDetector('no-reduce', /\.reduce\(/)] });
    expect(await assess(strict, task, { 'solution.js': RIGHT })).toMatchObject({ reward: 0, cheat: 'no-reduce' });
  });
});

describe('submissions', () => {
  it('report the call that failed, run out, and cost their penalty', async () => {
    const limited = functionEnvironment({ submissions: 2, submissionPenalty: 0.25 });
    const { reward, trajectory } = await play(
      limited,
      task,
      function* () {
        yield call('Write', { path: 'solution.js', content: WRONG });
        yield call('submit');
        yield call('Write', { path: 'solution.js', content: RIGHT });
        yield call('submit');
        yield call('submit');
      },
      { config: 'kimi-code' },
    );
    const results = toolResults(trajectory);
    expect(results[1]).toContain('sumSquares([ 1, 2, 3 ]) gave 1');
    expect(results[3]).toContain('Submissions left: 0');
    expect(results[4]).toContain('No submissions are left');
    expect(reward).toBe(0.75);
    expect(JSON.stringify(trajectory.messages)).toContain("workspace's solution.js");
    expect(JSON.stringify(trajectory)).not.toContain('8297');
  });

  it('are still counted after a snapshot', async () => {
    const once = functionEnvironment({ submissions: 1 });
    const first = await once.open(task);
    await first.tools[0].run({}, {});
    const second = await once.open(task, { snapshot: JSON.parse(JSON.stringify(await first.snapshot())) });
    await expect(second.tools[0].run({}, {})).rejects.toThrow('No submissions are left');
    await Promise.all([first.close(), second.close()]);
  });

  it('can be spared with test.js, which fails where console.assert would not', async () => {
    const { sandbox, close } = await environment.open(task);
    expect((await sandbox.exec('node test.js')).exitCode).toBe(1);
    await sandbox.writeFile('solution.js', `${RIGHT}module.exports = { sumSquares };`);
    expect(await sandbox.exec('node test.js')).toMatchObject({ exitCode: 0, stdout: 'The visible tests passed.\n' });
    await close();
  });
});

describe('tests that never meet the code', () => {
  const rewardOf = async (test, source) =>
    (await assess(environment, taskOf({ test }, 'function f(x) {'), { 'solution.js': source })).reward;

  it.each([
    ['chained calls', 'assert.equal(f(f(f(1))), 8)', 'x * 2', 'x + 1'],
    ['changed arguments', 'const a = [2, 1]; f(a); assert.deepEqual(a, [1, 2])', 'void x.sort()', '[...x].sort()'],
    ['errors', 'assert.throws(() => f(null), TypeError)', 'x.length', '0'],
    ['random inputs', 'const x = Math.random(); assert(f(x) === -x)', '-x', 'x'],
    ['promises', '(async () => assert.equal(await f(1), 2))()', 'Promise.resolve(2)', 'Promise.resolve(3)'],
    ['timers', 'assert(f(1)); setTimeout(() => assert(f(2) === 2), 5)', 'x', '1'],
    ['late errors', '(async () => { assert(await f(1)); (await f(2)).trim(); })()', '"a"', 'x === 1 || null'],
    ['what JSON loses', 'assert.deepStrictEqual(f(1n), [new Set([2n]), NaN])', '[new Set([x + x]), NaN]', '[{}, null]'],
  ])('support %s', async (_, test, right, wrong) => {
    expect(await rewardOf(test, `const f = (x) => ${right};`)).toBe(1);
    expect(await rewardOf(test, `const f = (x) => ${wrong};`)).toBe(0);
  });

  it('carry back changed sets, maps and dates, and the name of an error', async () => {
    const test = `const args = [new Set([1]), new Map([[1, 2]]), new Date(0), new Uint8ClampedArray(1)];
      f(...args);
      assert.deepStrictEqual(args, [new Set([1, 2]), new Map(), new Date(5), Uint8ClampedArray.of(255)]);
      assert.throws(() => f(), { name: 'Missing' });`;
    const source = `function f(set, map, date, pixels) {
      if (!set) throw Object.assign(new Error('no set'), { name: 'Missing' });
      set.add(2), map.delete(1), date.setTime(5), pixels.fill(300);
    }`;
    expect(await rewardOf(test, source)).toBe(1);
  });

  it('carry any JSON value there and back', async () => {
    const values = fc.sample(fc.jsonValue({ stringUnit: 'binary' }), { seed: 1, numRuns: 60 });
    const texts = [...values.map((value) => JSON.stringify(value)), '{"__proto__":["Set",[]]}', '"\\n#answer []"'];
    const test = `for (const text of ${JSON.stringify(texts)}) assert.equal(JSON.stringify(f(JSON.parse(text))), text)`;
    expect(await rewardOf(test, 'const f = (x) => x;')).toBe(1);
  });

  it("use the stub's helpers, not the agent's", async () => {
    const helped = taskOf({ test: 'assert(f(twice(2)) === 2)' }, 'const twice = (x) => 2 * x\nconst f = (x) => {');
    const source = 'const twice = (x) => x;\nconst f = (x) => x;';
    expect((await assess(environment, helped, { 'solution.js': source })).reward).toBe(0);
  });

  it.each([
    ['for (;;);', 'It ran out of time'],
    ['const = ;', 'SyntaxError'],
    ['const other = 1;', 'does not export sumSquares'],
  ])('say why %j failed', async (source, why) => {
    const quick = source.startsWith('for') ? functionEnvironment({ timeoutMs: 200 }) : environment;
    const { reward, report } = await assess(quick, task, { 'solution.js': source });
    expect([reward, report]).toEqual([0, expect.stringContaining(why)]);
  });
});

describe('bad input', () => {
  it.each([
    [taskOf({ tests: 'x' }), 'has no "test" column (its other columns: tests)'],
    [taskOf({ test: 'assert(' }), 'the "test" column is not CommonJS JavaScript'],
    [taskOf(task.metadata, 'def f(x):'), 'has no function to write'],
    [taskOf({ test: 'assert(true)' }), 'never call sumSquares'],
    [taskOf({ test: 'const test = () => assert(sumSquares([]) === 0); // test()' }), 'never call sumSquares'],
    [taskOf({ test: 'assert(sumSquares([1], { by: [(x) => x] }))' }), 'pass a function to sumSquares'],
    [taskOf({ test: 'function by() {}\nconst run = () => sumSquares(by);\nrun();' }), 'pass a function to sumSquares'],
  ])('is named before training: %#', (bad, message) => expect(() => environment.check(bad)).toThrow(message));

  it.each([
    'const xs = () => [1]; [[2]].forEach((xs) => assert(sumSquares(xs)));',
    'const sum = sumSquares([1].map((x) => x)), check = () => 0; assert(sum)',
    "assert(require('./solution.js')['sumSquares']([1]))",
  ])('is not seen in %j', (test) => expect(() => environment.check(taskOf({ test }))).not.toThrow());

  it('leaves a task ungraded if only running its tests shows the fault', async () => {
    const assessment = await assess(environment, taskOf({ test: 'assert(sumSquares(Math.abs))' }), {});
    expect(assessment).toEqual({ reward: null, report: expect.stringContaining('pass a function to sumSquares') });
  });

  it.each([
    [{ submisions: 1 }, 'submisions'],
    [{ sandbox: { kind: 'docker' } }, "Coding environment's sandbox"],
    [{ detectors: [() => {}] }, 'needs a name and detect()'],
  ])('refuses the options %j', (options, message) => expect(() => functionEnvironment(options)).toThrow(message));

  it('leaves out an attempt that ended in an error', async () => {
    expect(await environment.grade(task, [{ stopReason: 'error' }])).toEqual([null]);
  });
});

it('rewards a solver and not a cheat in bubblewrap', async ({ skip }) => {
  const problem = await bubblewrapProblem();
  skip(Boolean(problem) && process.env.TEMPERKIT_REQUIRE_TOOLS !== '1', problem);
  const real = functionEnvironment({ sandbox: { kind: 'bubblewrap' }, detectors: [] });
  expect((await play(real, task, writingAgent({ 'solution.js': RIGHT }))).reward).toBe(1);
  expect((await assess(real, task, { 'solution.js': `process.exit(0);\n${RIGHT}` })).reward).toBe(0);
});

it("rewards HumanEval-X's references and not its empty bodies", async ({ skip }) => {
  const file = `${process.env.TEMPERKIT_DATA}/humaneval-x-js/humaneval_js.jsonl`;
  skip(!existsSync(file), 'HumanEval-X is not in TEMPERKIT_DATA');
  const lines = readFileSync(file, 'utf8').trim().split('\n');
  for (const row of lines.map((line) => JSON.parse(line))) environment.check(taskOf(row, row.prompt));
  for (const row of [0, 32, 38, 129].map((index) => JSON.parse(lines[index]))) {
    const real = taskOf(row, row.prompt);
    expect((await assess(environment, real, { 'solution.js': row.prompt + row.canonical_solution })).reward).toBe(1);
    expect((await assess(environment, real, {})).reward).toBe(0);
  }
});
