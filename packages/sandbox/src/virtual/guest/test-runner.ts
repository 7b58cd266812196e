import type { GuestProcess } from './process.ts';

type Body = (context: unknown, done: (error?: unknown) => void) => unknown;
type Hook = 'before' | 'after' | 'beforeEach' | 'afterEach';

interface Suite {
  parent?: Suite;
  title: string;
  hooks: Record<Hook, Body[]>;
  steps: (() => Promise<void>)[];
}

const newSuite = (title: string, parent?: Suite): Suite => ({
  parent,
  title,
  hooks: { before: [], after: [], beforeEach: [], afterEach: [] },
  steps: [],
});

const lineage = (suite?: Suite): Suite[] => (suite ? [...lineage(suite.parent), suite] : []);

function parseCall(args: unknown[]) {
  const body = args.find((arg) => typeof arg === 'function') as Body | undefined;
  const options = Object(args.find((arg) => typeof arg === 'object'));
  return { name: typeof args[0] === 'string' ? args[0] : (body?.name ?? ''), body, skip: options.skip || options.todo };
}

const invoke = async (body: Body, context?: unknown) =>
  body.length < 2
    ? body(context, () => {})
    : new Promise((resolve, reject) => body(context, (error) => (error ? reject(error) : resolve(undefined))));

/** `node:test`: tests, subtests, suites and hooks, run in order and reported as flat TAP. It has no mocks. */
export function createTestRunner(process: GuestProcess, describeError: (error: unknown) => string) {
  const root = newSuite('');
  const counts = { tests: 0, pass: 0, fail: 0, skipped: 0 };
  const print = (line: string) => process.stdout.write(`${line}\n`);
  let current = root;
  let running = false;

  const record = (title: string, result: 'pass' | 'fail' | 'skipped', error?: unknown) => {
    counts[result]++;
    print(
      `${result === 'fail' ? 'not ok' : 'ok'} ${++counts.tests} - ${title}${result === 'skipped' ? ' # SKIP' : ''}`,
    );
    if (result !== 'fail') return;
    print(describeError(error).replace(/^/gm, '  # '));
    process.exitCode = 1;
  };
  const runHooks = async (suites: Suite[], hook: Hook) => {
    for (const body of suites.flatMap(({ hooks }) => hooks[hook])) await invoke(body);
  };

  async function runTest(suite: Suite, args: unknown[]): Promise<void> {
    const { name, body, skip } = parseCall(args);
    const title = suite.title + name;
    if (skip || !body) return record(title, 'skipped');
    const inner = newSuite(`${title} > `);
    const failuresBefore = counts.fail;
    const subtests: Promise<void>[] = [];
    let skipped = false;
    const context = {
      name,
      test: (...rest: unknown[]) => subtests[subtests.push(runTest(inner, rest)) - 1],
      after: (hook: Body) => void inner.hooks.after.push(hook),
      diagnostic: (text: string) => print(`# ${text}`),
      skip() {
        skipped = true;
      },
    };
    try {
      await runHooks(lineage(suite), 'beforeEach');
      await invoke(body, context).finally(async () => {
        await Promise.all(subtests);
        await runHooks([inner], 'after');
        await runHooks(lineage(suite).reverse(), 'afterEach');
      });
      if (counts.fail > failuresBefore) throw 'A subtest failed.';
      record(title, skipped ? 'skipped' : 'pass');
    } catch (error) {
      record(title, 'fail', error);
    }
  }

  async function runSuite(suite: Suite): Promise<void> {
    try {
      await runHooks([suite], 'before');
      for (let step = suite.steps.shift(); step; step = suite.steps.shift()) await step();
      await runHooks([suite], 'after');
    } catch (error) {
      record(`${suite.title}hook`, 'fail', error);
    }
  }

  function schedule(step: () => Promise<void>): Promise<void> {
    const done = new Promise<void>((resolve) => current.steps.push(() => step().then(resolve)));
    if (!running) {
      running = true;
      setImmediate(async () => {
        await runSuite(root);
        running = false;
      });
    }
    return done;
  }

  function test(...args: unknown[]): Promise<void> {
    const suite = current;
    return schedule(() => runTest(suite, args));
  }

  function describe(...args: unknown[]): Promise<void> {
    const { name, body, skip } = parseCall(args);
    if (skip || !body) return test(name);
    const parent = current;
    const suite = newSuite(`${parent.title}${name} > `, parent);
    current = suite;
    try {
      body({ name }, () => {});
    } finally {
      current = parent;
    }
    return schedule(() => runSuite(suite));
  }

  process.on('exit', () => {
    if (running) record('a test', 'fail', 'Its promise never settled.');
    print(`1..${counts.tests}`);
    for (const [name, count] of Object.entries(counts)) print(`# ${name} ${count}`);
  });

  const skip = (name: unknown) => test(name, { skip: true });
  for (const declare of [test, describe]) Object.assign(declare, { skip, todo: skip, only: declare });
  const hooks = Object.keys(root.hooks).map((hook) => [
    hook,
    (body: Body) => void current.hooks[hook as Hook].push(body),
  ]);
  return Object.assign(test, { test, it: test, describe, suite: describe }, Object.fromEntries(hooks));
}
