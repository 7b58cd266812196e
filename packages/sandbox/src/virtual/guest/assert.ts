import { deepEqual, looselyEqual } from './deep-equal.ts';

type Message = string | Error | undefined;
type Outcome = { error: unknown } | undefined;

interface Failure {
  message?: string;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
}

class AssertionError extends Error {
  readonly code = 'ERR_ASSERTION';

  constructor({ message, ...details }: Failure) {
    super(message);
    Object.assign(this, details);
  }
}
AssertionError.prototype.name = 'AssertionError';

function isExpected(error: unknown, expected: unknown): boolean {
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === 'function') {
    if (expected.prototype && error instanceof expected) return true;
    return expected !== Error && !(expected.prototype instanceof Error) && expected(error) === true;
  }
  const wanted = Object(expected);
  return [...Object.keys(wanted), ...(wanted instanceof Error ? ['name', 'message'] : [])].every((key) => {
    const found = Object(error)[key];
    return wanted[key] instanceof RegExp && typeof found === 'string'
      ? wanted[key].test(found)
      : deepEqual(found, wanted[key], true);
  });
}

function attempt(work: () => unknown): Outcome {
  if (typeof work !== 'function') throw new TypeError('The "fn" argument must be of type function.');
  try {
    work();
    return undefined;
  } catch (error) {
    return { error };
  }
}

async function attemptAsync(work: Promise<unknown> | (() => Promise<unknown>)): Promise<Outcome> {
  return (typeof work === 'function' ? work() : work).then(
    () => undefined,
    (error) => ({ error }),
  );
}

/** Passes and fails as Node's does. The messages are shorter. */
export function createAssert(show: (value: unknown) => string) {
  const fail = (message: Message, standard: () => string, details?: Failure): never => {
    throw message instanceof Error ? message : new AssertionError({ ...details, message: message ?? standard() });
  };
  const comparison =
    (operator: string, relation: string, holds: (actual: unknown, expected: unknown) => boolean) =>
    (actual: unknown, expected: unknown, message?: Message): void => {
      if (holds(actual, expected)) return;
      fail(message, () => `Expected ${show(actual)} ${relation} ${show(expected)}`, { actual, expected, operator });
    };
  const matches = (text: unknown, pattern: unknown) => (pattern as RegExp).test(text as string);

  const requireError = (outcome: Outcome, what: string, expected?: unknown, message?: Message): void => {
    const isMessage = typeof expected === 'string';
    if (!outcome) fail(isMessage ? expected : message, () => `Missing expected ${what}.`);
    else if (expected !== undefined && !isMessage && !isExpected(outcome.error, expected)) {
      fail(message, () => `Expected ${show(outcome.error)} to match ${show(expected)}`);
    }
  };
  const forbidError = (outcome: Outcome, what: string): void => {
    if (outcome) fail(undefined, () => `Got unwanted ${what}: ${String(outcome.error)}`);
  };
  const ok = (value: unknown, message?: Message): void => {
    if (!value) fail(message, () => `Expected ${show(value)} to be truthy`, { actual: value, expected: true });
  };

  const methods = {
    AssertionError,
    ok,
    fail: (message?: Message) => fail(message, () => 'Failed'),
    equal: comparison('==', 'to equal', looselyEqual),
    notEqual: comparison('!=', 'not to equal', (a, b) => !looselyEqual(a, b)),
    strictEqual: comparison('strictEqual', 'to be', Object.is),
    notStrictEqual: comparison('notStrictEqual', 'not to be', (a, b) => !Object.is(a, b)),
    deepEqual: comparison('deepEqual', 'to loosely deep-equal', (a, b) => deepEqual(a, b, false)),
    notDeepEqual: comparison('notDeepEqual', 'not to loosely deep-equal', (a, b) => !deepEqual(a, b, false)),
    deepStrictEqual: comparison('deepStrictEqual', 'to deep-equal', (a, b) => deepEqual(a, b, true)),
    notDeepStrictEqual: comparison('notDeepStrictEqual', 'not to deep-equal', (a, b) => !deepEqual(a, b, true)),
    match: comparison('match', 'to match', (a, b) => typeof a === 'string' && matches(a, b)),
    doesNotMatch: comparison('doesNotMatch', 'not to match', (a, b) => typeof a === 'string' && !matches(a, b)),
    ifError: (value: unknown) =>
      forbidError(value === null || value === undefined ? undefined : { error: value }, 'error'),
    throws: (work: () => unknown, expected?: unknown, message?: Message) =>
      requireError(attempt(work), 'exception', expected, message),
    doesNotThrow: (work: () => unknown) => forbidError(attempt(work), 'exception'),
    rejects: async (work: Promise<unknown>, expected?: unknown, message?: Message) =>
      requireError(await attemptAsync(work), 'rejection', expected, message),
    doesNotReject: async (work: Promise<unknown>) => forbidError(await attemptAsync(work), 'rejection'),
  };
  const strict = Object.assign(ok.bind(undefined), methods, {
    equal: methods.strictEqual,
    notEqual: methods.notStrictEqual,
    deepEqual: methods.deepStrictEqual,
    notDeepEqual: methods.notDeepStrictEqual,
  });
  return Object.assign(ok.bind(undefined), methods, { strict: Object.assign(strict, { strict }) });
}
