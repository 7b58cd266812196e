/** The two programs that test a function. One holds the tests, the other the agent's code, and only data passes. */
import { z } from 'zod';
import { literal } from '../run.ts';
import type { Stub } from './stub.ts';

/** Values as JSON text, with a tag on all that JSON would lose. No getter, proxy or `valueOf` survives it. */
const CODEC = `
const LISTS = { Set, Map, Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array };
function pack(value, onOpaque) {
  const type = typeof value;
  if (type === 'number') return Number.isFinite(value) && !Object.is(value, -0) ? value : ['number', value === 0 ? '-0' : String(value)];
  if (type === 'bigint' || type === 'undefined') return [type, String(value)];
  if (type === 'function' || type === 'symbol') return onOpaque?.(value), ['opaque', type];
  if (type !== 'object' || value === null) return value;
  if (value instanceof Date) return ['Date', pack(value.getTime())];
  if (value instanceof RegExp) return ['RegExp', value.source, value.flags];
  const list = Array.isArray(value) ? 'Array' : Object.keys(LISTS).find((name) => value instanceof LISTS[name]);
  return [list ?? 'Object', Array.from(list ? value : Object.entries(value), (item) => pack(item, onOpaque))];
}
function unpack(packed) {
  if (!Array.isArray(packed)) return packed;
  const [tag, data, flags] = packed;
  if (tag === 'undefined') return undefined;
  if (tag === 'number') return Number(data);
  if (tag === 'bigint') return BigInt(data);
  if (tag === 'opaque') return Symbol(data);
  if (tag === 'Date') return new Date(unpack(data));
  if (tag === 'RegExp') return new RegExp(data, flags);
  const items = data.map(unpack);
  if (tag === 'Array') return items;
  return tag === 'Object' ? Object.fromEntries(items) : new (new Map(Object.entries(LISTS)).get(tag))(items);
}`;

/** For each call: its result or error, and its arguments if it changed them. */
export const answersSchema = z.array(
  z.object({
    value: z.string().optional(),
    error: z.tuple([z.string(), z.string()]).optional(),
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
    answer.error = [String(error?.name ?? 'Error'), String(error?.message ?? error)];
  }
  answers.push(answer);
}
return answers;`;

export const checkSchema = z.object({
  calls: z.array(z.string()),
  /** Whether any call had no answer yet. */
  guessed: z.boolean(),
  passesFunction: z.boolean(),
  assertions: z.int(),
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
const report = { calls: [], guessed: false, passesFunction: false, assertions: 0, failures: [] };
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
    const [name, message] = answer.error;
    const type = [TypeError, RangeError, SyntaxError, ReferenceError].find((type) => type.name === name) ?? Error;
    latest = () => shown() + ' threw';
    const error = Object.defineProperty(new type(message), 'name', { value: name });
    if (answer.isAsync) return Promise.reject(error);
    throw error;
  }
  if (answer.args) {
    unpack(JSON.parse(answer.args)).forEach((after, index) => {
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
  const value = unpack(JSON.parse(answer.value));
  latest = () => shown() + ' gave ' + show(value);
  return answer.isAsync ? Promise.resolve(value) : value;
}

// The failure is noted before it is worded, so that a value which cannot be shown still fails.
function fail(why) {
  const index = report.failures.push(why || 'an assertion failed') - 1;
  try {
    if (!report.guessed && index < 10 && latest) report.failures[index] = [latest(), why].filter(Boolean).join(': ');
  } catch {}
}
// A failed assertion is noted and the tests go on, as under console.assert.
const counted = (check) => (...args) => {
  report.assertions++;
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
process.on('uncaughtException', crashed);
process.on('unhandledRejection', crashed);
// Only at the exit have all timers and promises had their turn to assert.
process.on('exit', () => give(report));
try {
  new Function('require', ${JSON.stringify(`${stub.helpers}\n;{\n${tests}\n}`)})(load);
} catch (error) {
  crashed(error);
}
await new Promise(() => {});`;
