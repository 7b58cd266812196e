/** A log-linear language model for tests. It is tiny, and it learns under the real objectives. */
import { at, type Model, maskedPositions, type Row, type Sample, type StepOptions, uniformAt } from '@temperkit/core';
import { objectiveGradient } from '@temperkit/rl';

/** The tiny tokenizer's first id after its bytes and special tokens. */
const FIRST_WORD = 259;

export interface Table {
  vocabularySize: number;
  version: number;
  /** A row of logits for each previous token, then one for each word that occurs anywhere before. */
  weights: Float64Array;
  moments: { steps: number; first: Float64Array; second: Float64Array };
}

export function emptyTable(vocabularySize: number): Table {
  const zeros = () => new Float64Array((2 * vocabularySize - FIRST_WORD) * vocabularySize);
  return { vocabularySize, version: 0, weights: zeros(), moments: { steps: 0, first: zeros(), second: zeros() } };
}

function offsetsFor({ vocabularySize }: Table, context: readonly number[]): number[] {
  const words = [...new Set(context.filter((token) => token >= FIRST_WORD))];
  const rows = [at(context, context.length - 1), ...words.map((word) => vocabularySize + word - FIRST_WORD)];
  return rows.map((row) => row * vocabularySize);
}

function probabilities(table: Table, context: readonly number[], temperature: number): Float64Array {
  const values = new Float64Array(table.vocabularySize);
  for (const offset of offsetsFor(table, context)) {
    for (let i = 0; i < values.length; i++) values[i] = (values[i] ?? 0) + (table.weights[offset + i] ?? 0);
  }
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i] = Math.exp((values[i] ?? 0) / temperature);
  for (let i = 0; i < values.length; i++) values[i] = (values[i] ?? 0) / total;
  return values;
}

function scoreAt(table: Table, tokens: readonly number[], positions: readonly number[], temperature: number) {
  const logprob = (p: number) => Math.log(at(probabilities(table, tokens.slice(0, p), temperature), at(tokens, p)));
  return Float32Array.from(positions, logprob);
}

function adam({ weights, moments }: Table, gradient: Float64Array, options: StepOptions): void {
  const { learningRate = 1e-5, betas: [beta1, beta2] = [0.9, 0.95], epsilon = 1e-8 } = options;
  const { first, second } = moments;
  moments.steps++;
  const [bias1, bias2] = [1 - beta1 ** moments.steps, 1 - beta2 ** moments.steps];
  for (let i = 0; i < weights.length; i++) {
    const slope = gradient[i] ?? 0;
    if (slope === 0 && second[i] === 0) continue;
    const mean = beta1 * (first[i] ?? 0) + (1 - beta1) * slope;
    const square = beta2 * (second[i] ?? 0) + (1 - beta2) * slope * slope;
    first[i] = mean;
    second[i] = square;
    weights[i] = (weights[i] ?? 0) + (learningRate * mean) / bias1 / (Math.sqrt(square / bias2) + epsilon);
  }
}

export function tableSampler(table: Table): Pick<Model, 'sample' | 'score' | 'likeliest'> {
  return {
    async sample({ prompt, maxTokens, seed, temperature = 1, stop = [], signal }) {
      const context = Array.from(prompt);
      const sample: Sample = { tokens: [], logprobs: [], versions: [], stopReason: 'length' };
      while (sample.tokens.length < maxTokens) {
        // A turn of the event loop a token, so that attempts overlap and an abort can fall inside one.
        await new Promise(setImmediate);
        if (signal?.aborted) return { ...sample, stopReason: 'aborted' };
        const odds = probabilities(table, context, temperature || 1);
        let left = uniformAt(seed, context.length);
        const isDrawn = (p: number): boolean => {
          left -= p;
          return left < 0;
        };
        const token = temperature === 0 ? odds.indexOf(Math.max(...odds)) : odds.findIndex(isDrawn);
        context.push(token);
        sample.tokens.push(token);
        sample.logprobs.push(Math.fround(Math.log(at(odds, token))));
        sample.versions.push(table.version);
        if (stop.includes(token)) return { ...sample, stopReason: 'stop' };
      }
      return sample;
    },
    score: async ({ tokens, positions = [], temperature = 1 }) =>
      scoreAt(table, Array.from(tokens), Array.from(positions), temperature),
    async likeliest({ tokens, positions = [], temperature = 1, count }) {
      const [ids, places] = [Array.from(tokens), Array.from(positions)];
      const top = places.map((place) =>
        Array.from(probabilities(table, ids.slice(0, place), temperature), (p, token) => ({
          token,
          logprob: Math.log(p),
        }))
          .sort((a, b) => b.logprob - a.logprob)
          .slice(0, count),
      );
      return { logprobs: scoreAt(table, ids, places, temperature), top };
    },
  };
}

/** Adds a row's gradient to `gradient`, and gives its log-probabilities. */
export function accumulateRow(table: Table, row: Row, gradient: Float64Array): Float32Array {
  const tokens = Array.from(row.tokens);
  const positions = maskedPositions(row.mask);
  const logprobs = scoreAt(table, tokens, positions, row.temperature);
  const slopes = objectiveGradient(row.objective, logprobs);
  for (const [k, position] of positions.entries()) {
    const context = tokens.slice(0, position);
    const odds = probabilities(table, context, row.temperature);
    const scale = at(slopes, k) / row.temperature;
    for (const offset of offsetsFor(table, context)) {
      for (let i = 0; i < odds.length; i++) {
        gradient[offset + i] = (gradient[offset + i] ?? 0) + scale * (Number(i === tokens[position]) - (odds[i] ?? 0));
      }
    }
  }
  return logprobs;
}

/** Applies and clears a gradient that was summed over `tokens`. Gives its norm, and drops it if that is not finite. */
export function applyGradient(table: Table, gradient: Float64Array, tokens: number, options: StepOptions): number {
  let squares = 0;
  for (let i = 0; i < gradient.length; i++) {
    gradient[i] = (gradient[i] ?? 0) / tokens;
    squares += (gradient[i] ?? 0) ** 2;
  }
  if (Number.isFinite(squares)) {
    adam(table, gradient, options);
    table.version++;
  }
  gradient.fill(0);
  return Math.sqrt(squares);
}
