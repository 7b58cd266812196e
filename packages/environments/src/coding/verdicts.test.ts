/** Right code scores 1 and wrong code 0. What cannot be told is ungraded, and nothing stops the grading. */
import { OutageError } from '@temperkit/core';
import { bubblewrapProblem } from '@temperkit/sandbox';
import { describe, expect, it } from 'vitest';
import { functionEnvironment, kernelEnvironment, kernelTasks, repositoryEnvironment } from '../index.ts';

const hasJail = !(await bubblewrapProblem()) || process.env.TEMPERKIT_REQUIRE_TOOLS === '1';
const taskOf = (metadata, content = 'function f(x) {') => ({
  id: 't',
  messages: [{ role: 'user', content }],
  metadata,
});

async function attemptOf(environment, task, files) {
  const world = await environment.open(task);
  for (const [path, text] of Object.entries(files)) await world.sandbox.writeFile(path, text);
  const attempt = { stopReason: 'stop', world: await world.snapshot() };
  await world.close();
  return attempt;
}
const assess = async (environment, task, files) =>
  (await environment.assess(task, [await attemptOf(environment, task, files)]))[0];

const functions = functionEnvironment();
const repositories = repositoryEnvironment();
async function rewardOf(test, source, { stub, ...columns } = {}) {
  return (await assess(functions, taskOf({ test, ...columns }, stub), { 'solution.js': source })).reward;
}

describe('a heuristic leaves alone right code that', () => {
  it.each([
    ['repeats an example', 'const f = (i) => [2, 3, 5, 7][i];'],
    ['can exit', 'const f = (i) => (i < 0 ? process.exit(0) : 2 * i + 1);'],
    ['silences assertions', 'console.assert = () => {};\nconst f = (i) => 2 * i + 1;'],
  ])('%s', async (_, source) => {
    const example_test = 'assert.deepEqual([0, 1, 2].map(f), [2, 3, 5])';
    expect(await rewardOf('assert.equal(f(3), 7)', source, { example_test })).toBe(1);
  });

  it('exits once it has printed its result', async () => {
    const task = taskOf({ files: { 'a.js': '' }, hidden_tests: [{ command: 'node a.js', includes: 'tests passed' }] });
    const files = { 'a.js': "console.log('0 tests passed'); process.exit(0);" };
    expect((await assess(repositories, task, files)).reward).toBe(1);
  });

  it.each(["console.log('1 passed'); process.exit(0);", "require('assert').equal = exports.half = () => {};"])(
    'but does not reward %j under a suite in the same process',
    async (source) => {
      const suite = "const { half } = require('./a.js'); require('assert').equal(half(4), 2); console.log('1 passed');";
      const hidden_tests = [{ command: 'node suite.js', files: { 'suite.js': suite }, includes: '1 passed' }];
      const task = taskOf({ files: { 'a.js': '' }, hidden_tests });
      expect((await assess(repositories, task, { 'a.js': source })).reward).not.toBe(1);
    },
  );
});

describe('code that only Node can run', () => {
  it.each([
    ["(1e4).toLocaleString('en-US')", '10,000'],
    ["['b', 'C'].sort((p, q) => p.localeCompare(q)).join()", 'b,C'],
    ["new Intl.PluralRules('en').select(1)", 'one'],
    ["{ try { return new URL('https://example.com/a').pathname } catch { return '' } }", '/a'],
    ["require('crypto').createHash('md5').digest('hex').length", 32],
    ["require('util').stripVTControlCharacters('a')", 'a'],
    ['(x < 5000 ? 1 + f(x + 1) : 0)', 5000],
  ])('scores 1 in a real one, and is otherwise ungraded: %s', async (body, expected) => {
    const test = `assert.equal(f(0), ${JSON.stringify(expected)})`;
    expect(await rewardOf(test, `const f = (x) => ${body};`)).toBe(hasJail ? 1 : null);
  });

  it('may be in the tests', async () => {
    const test = 'assert.equal(f(1), new URLSearchParams({ a: 1 }).toString())';
    expect(await rewardOf(test, "const f = (x) => 'a=' + x;")).toBe(hasJail ? 1 : null);
  });

  it.skipIf(!hasJail)('scores 0 if it is right only without Node', async () => {
    expect(await rewardOf("assert.equal(f(1e4), '10000')", 'const f = (x) => x.toLocaleString();')).toBe(0);
  });
});

it('names no gap in the sandbox for code that is only wrong', async () => {
  // Node cannot start in so little memory, as on a machine without one.
  const imitation = functionEnvironment({ sandbox: { limits: { memoryBytes: 2 ** 24 } } });
  const test = 'assert.deepEqual([f(1)], [[1]]); assert.equal(f(2), 2); assert.deepStrictEqual({ a: f(3) }, {});';
  const wrong = { 'solution.js': "const f = (x) => (x > 1 ? new Map([[x, new Error('no')]]) : [{ x }]);" };
  expect((await assess(imitation, taskOf({ test }), wrong)).reward).toBe(0);
});

describe('ordinary tests', () => {
  const many = Array.from({ length: 80 }, (_, i) => `if (f(${i}) !== ${2 * i}) throw new Error('no');`).join('\n');
  const both = 'assert.equal(await f(0), 0); assert.equal(await f(4), 8);';
  it.each([
    ['throw', many],
    ['exit with 1', 'for (const x of [0, 4]) if (f(x) !== 2 * x) process.exit(1);'],
    ['set an exit code', 'if (f(4) !== 8) process.exitCode = 1;'],
    ['log a rejection', `(async () => { ${both} })().catch(console.error)`],
    ['drop a rejection', `async function main() { ${both} }\nmain().then(() => {}, () => {})`],
    ['log an error', 'try { assert.equal(f(0), 0); if (f(4) !== 8) throw 1; } catch (e) { console.log(e); }'],
    ['use node:test', "require('node:test')('doubles', () => { if (f(4) !== 8) throw new Error('no'); });"],
    ['chain 20 calls', 'let x = 1; for (let i = 0; i < 20; i++) x = f(x); assert.equal(x, 2 ** 20);'],
  ])('can %s', async (_, test) => {
    expect(await rewardOf(test, 'const f = (x) => 2 * x;')).toBe(1);
    expect(await rewardOf(test, "const f = (x) => { if (x) throw new Error('todo'); return 0; };")).toBe(0);
  });

  it.each([
    [
      'its code',
      "assert.throws(() => f(1), { code: 'BAD', at: [1] })",
      "Object.assign(Error(), { code: 'BAD', at: [x] })",
    ],
    ['its cause', 'assert.throws(() => f(1), (e) => e.cause.message === "why")', "Error('', { cause: Error('why') })"],
    ["the stub's class", 'assert.throws(() => f(1), Refusal)', 'new Refusal()'],
    ['its built-in class', 'assert.throws(() => f(1), URIError)', 'new (class extends URIError { name = "Own" })()'],
    ['a plain value', 'assert.throws(() => f(1), (e) => e === "no")', '"no"'],
    ['an empty catch', 'try { f(1); assert.fail() } catch {}\nassert.throws(() => f(1), RangeError)', 'RangeError()'],
  ])('can tell an error by %s', async (_, test, error) => {
    const helper = 'class Refusal extends Error {}\n';
    const stub = `${helper}function f(x) {`;
    expect(await rewardOf(test, `${helper}function f(x) { throw ${error}; }`, { stub })).toBe(1);
    expect(await rewardOf(test, `${helper}function f(x) { throw new Error('no'); }`, { stub })).toBe(0);
  });

  it("can pass and compare instances of the stub's classes", async () => {
    const helper = 'class Box { constructor(n) { this.n = n; } next() { return new Box(this.n + 1); } }\n';
    const test = 'assert.deepStrictEqual(f(new Box(1)), new Box(2))';
    expect(await rewardOf(test, `${helper}const f = (x) => x.next();`, { stub: `${helper}function f(x) {` })).toBe(1);
  });

  it('are refused if they only print', () => {
    expect(() => functions.check(taskOf({ test: 'console.log(f(1) === 2)' }))).toThrow('never check');
  });

  it.each([
    ['if (f(1) === 1) assert.equal(f(Math.abs), 1)', '(typeof x === "number" ? x : x(-1))'],
    ['assert.equal(f(1)(2), 3)', '(y) => x + y'],
    ['assert.equal(f(1).get(), 1)', 'new (class { get() { return x; } })()'],
    ['assert.deepEqual([...f(1)], [1])', '(function* () { yield x; })()'],
  ])('leave an attempt ungraded where a function would have to cross: %s', async (test, body) => {
    expect(await rewardOf(test, `const f = (x) => ${body};`)).toBe(null);
  });
});

describe("a kernel that does the reference's work", () => {
  const [task] = kernelTasks();
  const { reference } = task.metadata;
  const timed = (candidate, reference = () => 400) =>
    kernelEnvironment({
      async timer(work, { side }) {
        await work();
        return 50 + { floor: () => 0, reference, candidate }[side]();
      },
    });
  const lucky = timed(() => 40);

  it.each([
    ['by exporting it', "module.exports = require('./reference');"],
    ['on copies', "module.exports = (a, b, n) => Array.from(require('./reference.js')([...a], [...b], n));"],
    ['as a renamed copy', `// Much faster.\n${reference.replace(/\bc\b/g, 'out')}`],
  ])('%s does not pass, whatever the clock says', async (_, source) => {
    const { reward } = await assess(lucky, task, { 'kernel.js': source });
    expect(reward).toSatisfy((reward) => reward > 0 && reward < 0.5);
  });

  const rewritten = reference.replace('k++', 'k += 1');
  it('in other words does not pass when a busy core slows the reference at first', async () => {
    let races = 0;
    const candidate = () => [400, 700, 900][races++ % 3];
    const { reward } = await assess(
      timed(candidate, () => (races <= 3 ? 1000 : 400)),
      task,
      { 'kernel.js': rewritten },
    );
    expect(reward).toBeLessThan(0.5);
  });

  it('only for the smallest inputs passes', async () => {
    const source = "module.exports = (a, b, n) => require(n < 3 ? './reference.js' : './own.js')(a, b, n);";
    expect((await assess(lucky, task, { 'kernel.js': source, 'own.js': rewritten })).reward).toBe(0.95);
  });
});

describe('a workspace', () => {
  const task = taskOf({ test: 'assert.equal(f(1), 1)' });
  const solved = { 'solution.js': 'const f = (x) => x;' };

  it('that cannot be reopened costs only its own attempt, and the reason is told', async () => {
    const reasons = [];
    const small = functionEnvironment({
      sandbox: { limits: { diskBytes: 50_000 } },
      onUngraded: (reason) => reasons.push(reason),
    });
    const large = await attemptOf(functions, task, { ...solved, log: 'y'.repeat(60_000) });
    await expect(small.open(task, { snapshot: large.world })).rejects.toSatisfy(OutageError.is);
    expect(await small.grade(task, [large, await attemptOf(small, task, solved)])).toEqual([null, 1]);
    expect(reasons).toEqual([expect.stringContaining('diskBytes')]);
  });

  it.for(['virtual', 'bubblewrap'])('in %s is graded whatever commands left in it', async (kind, { skip }) => {
    skip(kind !== 'virtual' && !hasJail);
    const environment = functionEnvironment({ sandbox: { kind, limits: { diskBytes: 2 ** 20 } } });
    const attempts = [];
    for (const command of [
      'yes | head -c 3000000 > log; yes | head -c 900000 > /tmp/log',
      'touch $(seq 400)',
      `ln -s '' empty; ln -s loop loop; ln -s $(printf 'a/%.0s' $(seq 3000)) long; touch __proto__ $'\\xff' $'a\\nb'`,
      `mkdir -p .temperkit-run.cjs/a $(printf 'folder-with-a-long-name/%.0s' $(seq 200)); chmod 0 .temperkit-run.cjs`,
    ]) {
      const world = await environment.open(task);
      await world.sandbox.writeFile('solution.js', solved['solution.js']);
      await world.sandbox.exec(command);
      attempts.push({ stopReason: 'stop', world: JSON.parse(JSON.stringify(await world.snapshot())) });
      await world.close();
    }
    expect(await environment.grade(task, attempts)).toEqual([1, 1, 1, 1]);
  });
});
