/** The two programs that test a function. One holds the tests, the other the agent's code, and only data passes. */
import { z } from 'zod';
import { literal } from '../run.ts';
import { CODEC, registering } from './codec.ts';
import { instrumented } from './instrument.ts';
import type { Stub } from './stub.ts';

/** For each call: its result or error, and its arguments if it changed them. */
export const answersSchema = z.array(
  z.object({
    value: z.string().optional(),
    error: z.string().optional(),
    args: z.string().optional(),
    isAsync: z.boolean(),
  }),
);
export type Answers = z.output<typeof answersSchema>;

export const callerScript = (name: string, calls: readonly string[]): string => `${CODEC}
const exported = require('./solution.js');
const solution = typeof exported === 'function' ? exported : exported[${JSON.stringify(name)}];
if (typeof solution !== 'function') throw new Error(${JSON.stringify(`solution.js does not export ${name}`)});
const answers = [];
for (const call of ${literal(calls)}) {
  const args = unpack(JSON.parse(call));
  const answer = { isAsync: false };
  try {
    const value = solution(...args);
    answer.isAsync = value instanceof Promise;
    answer.value = JSON.stringify(pack(answer.isAsync ? await value : value));
    const after = JSON.stringify(pack(args));
    if (after !== call) answer.args = after;
  } catch (error) {
    try {
      answer.error = JSON.stringify(pack(error));
    } catch {
      answer.error = JSON.stringify(pack(new Error(String(error?.message))));
    }
  }
  answers.push(answer);
}
return answers;`;

export const checkSchema = z.object({
  calls: z.array(z.string()),
  /** Whether any call had no answer yet. */
  guessed: z.boolean(),
  passesFunction: z.boolean(),
  /** Whether the tests called a function or a method that came in a result. */
  callsResult: z.boolean(),
  assertions: z.int(),
  /** Those before any guess. */
  failures: z.array(z.string()),
});

/**
 * Runs the tests with the function replaced by its recorded answers. A call with no answer yet gives a placeholder that
 * puts up with any use, so that one run finds all the calls that do not depend on another's result.
 */
export const checkerScript = (
  stub: Stub,
  tests: string,
  calls: readonly string[],
  answers: Answers,
): string => `${CODEC}
const report = { calls: [], guessed: false, passesFunction: false, callsResult: false, assertions: 0, failures: [] };
const known = new Map();
const answers = ${literal(answers)};
${literal(calls)}.forEach((call, index) => known.set(call, [...(known.get(call) ?? []), answers[index]]));

const placeholder = new Proxy(() => {}, {
  get: (_, key) => (key === 'then' ? undefined : key === Symbol.toPrimitive ? () => NaN : key === Symbol.iterator ? function* () {} : placeholder),
  apply: () => placeholder,
});
let guesses = 0;
let latest = '';
const show = (value) => require('util').inspect(value, { depth: 4, breakLength: Infinity });

const received = (text) => unpack(JSON.parse(text), () => ((report.callsResult = true), placeholder));

function solution(...args) {
  let waits = false;
  const call = JSON.stringify(pack(args, (value) => (value === placeholder ? (waits = true) : (report.passesFunction = true))));
  if (!waits) report.calls.push(call);
  const answer = waits ? undefined : known.get(call)?.shift();
  if (!answer) {
    report.guessed = true;
    if (++guesses > 10000) throw new Error('too many calls');
    return placeholder;
  }
  const shown = () => ${JSON.stringify(stub.name)} + '(' + unpack(JSON.parse(call)).map(show).join(', ') + ')';
  if (answer.error) {
    latest = () => shown() + ' threw';
    const error = received(answer.error);
    if (answer.isAsync) return Promise.reject(error);
    throw error;
  }
  if (answer.args) {
    received(answer.args).forEach((after, index) => {
      const arg = args[index];
      if (typeof arg !== 'object' || arg === null) return;
      if (arg instanceof Date) arg.setTime(after.getTime());
      else if (arg instanceof Set) arg.clear(), after.forEach((item) => arg.add(item));
      else if (arg instanceof Map) arg.clear(), after.forEach((item, key) => arg.set(key, item));
      else if (Array.isArray(arg)) arg.length = 0;
      else if (!ArrayBuffer.isView(arg)) for (const key of Object.keys(arg)) delete arg[key];
      Object.assign(arg, after);
    });
  }
  const value = received(answer.value);
  latest = () => shown() + ' gave ' + show(value);
  return answer.isAsync ? Promise.resolve(value) : value;
}

// The failure is noted before it is worded, so that a value which cannot be shown still fails.
function fail(why) {
  // What follows a guess is never used, and a placeholder's errors would pass for gaps in the sandbox.
  if (report.guessed) return;
  const index = report.failures.push(why || 'an assertion failed') - 1;
  try {
    if (index < 10 && latest) report.failures[index] = [latest(), why].filter(Boolean).join(': ');
  } catch {}
}
// A failed assertion is noted and the tests go on, as under console.assert.
const counted = (check) => (...args) => {
  report.assertions++;
  if (args.includes(placeholder)) return;
  try {
    return check(...args)?.catch((error) => fail(describe(error)));
  } catch (error) {
    fail(describe(error));
  }
};
const wrapped = (module) => new Proxy(counted(module), {
  get: (_, key) => (key === 'strict' ? wrapped(module.strict) : /^[a-z]/.test(String(key)) && typeof module[key] === 'function' ? counted(module[key]) : module[key]),
});
console.assert = (holds) => void (report.assertions++, holds || fail(''));
const load = (name) => {
  if (/^\\.\\/solution(\\.js)?$/.test(name)) return { [${JSON.stringify(stub.name)}]: solution };
  return /^(node:)?assert(\\/strict)?$/.test(name) ? wrapped(require(name)) : require(name);
};
// Every run must draw the same inputs.
let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
Object.assign(globalThis, { assert: load('assert'), [${JSON.stringify(stub.name)}]: solution });
const crashed = (error) => (report.assertions++, fail(describe(error)));
globalThis.$tests = { crashed, get guessed() { return report.guessed; } };
const { exit } = process;
process.exit = (...code) => void (report.guessed || exit(...code));
process.on('uncaughtException', crashed);
process.on('unhandledRejection', crashed);
// Only at the exit have all timers and promises had their turn to assert.
process.on('exit', (code) => {
  if (code || process.exitCode) fail('the tests ended with exit code ' + (code || process.exitCode));
  process.exitCode = 0;
  give(report);
});
try {
  new Function('require', ${JSON.stringify(`${stub.helpers}\n${registering(stub.classes)};{\n${instrumented(tests)}\n}`)})(load);
} catch (error) {
  crashed(error);
}
await new Promise(() => {});`;
