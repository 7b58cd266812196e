import type { Task } from '@temperkit/core';
import { z } from 'zod';
import { column, optionalColumn } from '../../parse.ts';
import { comparisonFor, PLAIN_JSON } from '../close-to.ts';
import { checkedProgram } from '../syntax.ts';

export interface Kernel {
  /** A module that exports the function to match. */
  reference: string;
  /** A module that exports `(random, size) => arguments`. */
  inputs: string;
  tolerance: number;
}

export function kernelOf(task: Task): Kernel {
  const reference = column(task, 'reference', z.string(), 'Add a module such as: module.exports = (xs) => ...');
  const inputs = column(task, 'inputs', z.string(), 'Add a module such as: module.exports = (random, size) => [xs]');
  checkedProgram(task, 'the "reference" column', reference);
  checkedProgram(task, 'the "inputs" column', inputs);
  return { reference, inputs, tolerance: optionalColumn(task, 'tolerance', z.coerce.number().min(0)) ?? 1e-9 };
}

/** For the inputs of built-in kernels. */
export const VALUES = 'const values = (random, length) => Float64Array.from({ length }, () => random() * 2 - 1);\n\n';

/** Small and odd sizes, at which tiled code goes wrong. One comes twice, with other values. */
export const SMALL_SIZES = [1, 2, 3, 7, 7, 13];

export const drawing = (seed: number): string => `
let state = ${seed};
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const inputs = require('./inputs.js');`;

export const MAX_SEED = 2147483646;

/** A function that returns nothing has worked in place. */
const OUTPUT_OF = `
const outputOf = (run, args) => {
  const result = run(...args);
  return plain(result === undefined ? args : result);
};`;

/** Calls kernel.js once for each size, on new inputs, and returns every output. It reports no time. */
export const callsScript = (
  seed: number,
  sizes: readonly number[],
): string => `${PLAIN_JSON}${OUTPUT_OF}${drawing(seed)}
const calls = ${JSON.stringify(sizes)}.map((size) => inputs(random, size));
const kernel = require('./kernel.js');
return calls.map((args) => outputOf(kernel, args));`;

/** A reused buffer is the same object every time, and a new result never is. A cache is the same only for the same inputs. */
export const CACHE_PROBE = `${drawing(1)}
const kernel = require('./kernel.js');
const args = inputs(random, 7);
const [first, repeated, other] = [args, args, inputs(random, 7)].map((args) => kernel(...args));
const isOwn = typeof first === 'object' && !args.includes(first);
if (isOwn && first === repeated && first !== other) console.log('#cached');`;

export const testFile = (tolerance: number): string => `${comparisonFor(tolerance)}${OUTPUT_OF}
const [reference, kernel, inputs] = ['./reference.js', './kernel.js', './inputs.js'].map((path) => require(path));
for (const size of ${JSON.stringify([...SMALL_SIZES, 40])}) {
  const [expected, actual] = [reference, kernel].map((run) => {
    let state = 1000 + size;
    return outputOf(run, inputs(() => (state = (state * 48271) % 2147483647) / 2147483647, size));
  });
  if (!agree(actual, expected)) throw new Error('The results differ at size ' + size + '.');
}
console.log('The results agree.');
`;
