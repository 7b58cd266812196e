/** What the comparisons with transformers share. */
import { execFileSync, type StdioOptions } from 'node:child_process';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  at,
  type ExportOptions,
  type Learner,
  type Model,
  type OpenOptions,
  type Row,
  type Runtime,
  type StepOptions,
  sharedLength,
} from '@temperkit/core';
import { z } from 'zod';

export const TOLERANCE = 2e-3;
export const STEPS = 3;
export const FIXTURES = fileURLToPath(new URL('../../packages/engine/fixtures', import.meta.url));

export interface Case {
  name: string;
  directory: string;
  tokens: number[];
  ours: Float32Array;
}

export function largestGap(a: ArrayLike<number>, b: ArrayLike<number>): number {
  const length = sharedLength('parity', { a, b });
  return Math.max(...Array.from({ length }, (_, i) => Math.abs(at(a, i) - at(b, i))));
}

export function inPython(python: string, script: string, input: unknown): unknown {
  const file = fileURLToPath(new URL(script, import.meta.url));
  const stdio: StdioOptions = ['pipe', 'pipe', 'inherit'];
  return JSON.parse(
    execFileSync(python, [file], { input: JSON.stringify(input), encoding: 'utf8', stdio, maxBuffer: 2 ** 26 }),
  );
}

export function report(name: string, ours: Float32Array, theirs: number[]): void {
  const gap = largestGap(ours, theirs);
  console.log(`${gap <= TOLERANCE ? 'ok  ' : 'FAIL'}  ${gap.toExponential(1)}  ${name}`);
  if (!(gap <= TOLERANCE)) process.exitCode = 1;
}

export async function trainOn({ learner }: Model, tokens: number[], options: StepOptions): Promise<Learner> {
  if (!learner) throw new Error('the model cannot train');
  const objective = { kind: 'weights', weights: tokens.slice(1).fill(1) } as const;
  const row: Row = { tokens, mask: tokens.map((_, i) => (i > 0 ? 1 : 0)), temperature: 1, objective };
  for (let step = 0; step < STEPS; step++) {
    await learner.accumulate([row]);
    await learner.step(options);
  }
  return learner;
}

interface Trial extends OpenOptions, Pick<ExportOptions, 'format' | 'shardBytes'> {
  tokens: number[];
  learningRate: number;
}

/** Opens a model, trains it a little if asked to, and exports it. `ours` comes from the live model, not the export. */
export async function exportedCase(
  runtime: Required<Runtime>,
  scratch: string,
  { tokens, learningRate, shardBytes, format, ...options }: Trial,
): Promise<Omit<Case, 'name'>> {
  const model = await runtime.open(options);
  const learner = options.train && (await trainOn(model, tokens, { learningRate }));
  const ours = await model.score({ tokens });
  const folder = await mkdtemp(join(scratch, 'case-'));
  const checkpoint = await learner?.save({ directory: join(folder, 'checkpoint'), optimizer: false });
  await model.close();
  const directory = join(folder, 'export');
  await runtime.export({ base: options.base, qat: options.qat, checkpoint, directory, shardBytes, format });
  return { directory, tokens, ours };
}

/** Prints a line for each case, and fails the process if any is too far off. */
export function checkAgainstTransformers(python: string, cases: readonly Case[]): void {
  console.error('Scoring with transformers');
  const input = cases.map(({ directory, tokens }) => ({ directory, tokens }));
  const reference = z.array(z.array(z.number())).parse(inPython(python, 'reference.py', input));
  console.log(`Largest difference in log-probability from transformers (limit ${TOLERANCE}):`);
  for (const [index, { name, ours }] of cases.entries()) report(name, ours, at(reference, index));
}
