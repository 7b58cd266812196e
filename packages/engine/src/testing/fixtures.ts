/** What the engine's tests share. */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRandom, type Learner, type OpenOptions, type Row, randomInt } from '@temperkit/core';
import { onTestFinished } from 'vitest';
import type { LocalModel } from '../local-model.ts';
import { LocalRuntime } from '../local-runtime.ts';
import { rowsOf } from '../models/architecture.ts';
import type { RuntimeOptions } from '../options.ts';
import { sourceOf } from '../weights/transfer.ts';

/** Small random models made by transformers, each with its log-probabilities and gradients. */
export const FAMILIES = [
  'llama',
  'llama3',
  'llama-bias',
  'qwen2',
  'qwen3',
  'qwen3-moe',
  'qwen3-moe-fused',
  'granite',
  'granitemoe',
  'granite4',
  'granite4-moe',
  'mistral',
  'ministral',
  'smollm3',
  'phi3',
  'phi4',
  'lfm2',
  'gemma3-text',
  'gemma3',
  'qwen3.5-text',
  'qwen3.5',
] as const;
export const VOCABULARY = 67;

export const fixture = (name: string): string => fileURLToPath(new URL(`../../fixtures/${name}`, import.meta.url));

export function expectedOf(name: string): { tokens: number[]; logprobs: number[] } {
  return JSON.parse(readFileSync(join(fixture(name), 'expected.json'), 'utf8'));
}

export function scratchDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'temperkit-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function localRuntime(options: RuntimeOptions = {}): LocalRuntime {
  const runtime = new LocalRuntime({ threads: 2, ...options });
  onTestFinished(() => runtime.close());
  return runtime;
}

export async function openTrainable(
  options: OpenOptions,
  runtime: LocalRuntime = localRuntime(),
): Promise<{ model: LocalModel; learner: Learner }> {
  const model = await runtime.open({ train: 'full', ...options });
  if (!model.learner) throw new Error('the model has no learner');
  return { model, learner: model.learner };
}

export function randomTokens(seed: number, length: number, vocabulary = VOCABULARY): number[] {
  const random = createRandom(seed);
  return Array.from({ length }, () => randomInt(random, 0, vocabulary - 1));
}

/** An SFT row that trains every token from `first` on. */
export function rowOf(tokens: readonly number[], first = 1, temperature = 1): Row {
  const mask = tokens.map((_, index) => Number(index >= first));
  return {
    tokens,
    mask,
    temperature,
    objective: { kind: 'weights', weights: Array(tokens.length - first).fill(1), supervised: true },
  };
}

/** Each trainable parameter's values in one slot, by name. */
export function slotOf(model: LocalModel, slot: 'master' | 'gradient'): Map<string, Float32Array> {
  const parameters = model.weights.trainable?.parameters ?? [];
  return new Map(parameters.map(({ spec, weight }) => [spec.name, sourceOf(weight, slot)(0, rowsOf(spec))]));
}

export function largestGap(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length || a.length === 0)
    throw new RangeError(`cannot compare ${a.length} values with ${b.length}`);
  return Array.from(a).reduce((gap, value, index) => Math.max(gap, Math.abs(value - (b[index] ?? Number.NaN))), 0);
}

/** The largest gap, as a share of the largest expected value. */
export function relativeGap(actual: ArrayLike<number>, expected: ArrayLike<number>): number {
  return largestGap(actual, expected) / largestGap(expected, new Float32Array(expected.length));
}
