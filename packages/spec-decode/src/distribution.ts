/** From logits to the distribution that a token is drawn from. */
import { at, InputError, TemperkitError } from '@temperkit/core';

export interface SamplingSettings {
  /** Default 1. At 0 the likeliest token is taken. */
  temperature?: number;
  /** Default 1. Only the fewest likeliest tokens that together reach it can be drawn. */
  topP?: number;
}

export function checkedSettings({ temperature = 1, topP = 1 }: SamplingSettings): Required<SamplingSettings> {
  if (!(Number.isFinite(temperature) && temperature >= 0)) {
    throw new InputError(`temperature is ${temperature}. Give 0 for greedy decoding, or more.`);
  }
  if (!(topP > 0 && topP <= 1)) throw new InputError(`topP is ${topP}. Give more than 0, and at most 1.`);
  return { temperature, topP };
}

/** The first of the largest logits. −∞ rules a token out; NaN and +∞ are errors. */
export function likeliest(logits: ArrayLike<number>): number {
  let best = -1;
  let top = Number.NEGATIVE_INFINITY;
  for (let id = 0; id < logits.length; id++) {
    const logit = logits[id] ?? Number.NaN;
    if (!(logit < Number.POSITIVE_INFINITY)) {
      throw new TemperkitError(`The logit of token ${id} is ${logit}: the model's weights have diverged.`);
    }
    if (logit > top) [best, top] = [id, logit];
  }
  if (best < 0) throw new TemperkitError(`None of the ${logits.length} logits is finite, so no token can be drawn.`);
  return best;
}

export function logSoftmax(logits: ArrayLike<number>, temperature = 1): Float64Array {
  const top = at(logits, likeliest(logits));
  const row = new Float64Array(logits.length);
  let total = 0;
  for (let id = 0; id < row.length; id++) {
    const shifted = ((logits[id] ?? 0) - top) / temperature;
    row[id] = shifted;
    total += Math.exp(shifted);
  }
  const normalizer = Math.log(total);
  for (let id = 0; id < row.length; id++) row[id] = (row[id] ?? 0) - normalizer;
  return row;
}

/** The probabilities of a row of log-probabilities, cut to the nucleus and renormalised. Ties go to the lower id. */
export function nucleus(logprobs: Float64Array, topP: number): Float64Array {
  const row = logprobs.map(Math.exp);
  if (topP === 1) return row;
  // Tokens below this add up to less than 1 − topP, so none is in the nucleus and they need no sorting.
  const negligible = (1 - topP) / row.length / 2;
  const candidates: number[] = [];
  for (let id = 0; id < row.length; id++) if ((row[id] ?? 0) > negligible) candidates.push(id);
  candidates.sort((a, b) => at(row, b) - at(row, a));
  let kept = 0;
  let mass = 0;
  while (kept < candidates.length && mass < topP) mass += at(row, at(candidates, kept++));
  const cut = new Float64Array(row.length);
  for (const id of candidates.slice(0, kept)) cut[id] = at(row, id) / mass;
  return cut;
}

/** What plain sampling draws from under these settings. Greedy decoding puts everything on one token. */
export function samplingDistribution(logits: ArrayLike<number>, settings: SamplingSettings = {}): Float64Array {
  const { temperature, topP } = checkedSettings(settings);
  if (temperature > 0) return nucleus(logSoftmax(logits, temperature), topP);
  const row = new Float64Array(logits.length);
  row[likeliest(logits)] = 1;
  return row;
}

/** Inverts the distribution function at a uniform `draw`. The weights need not sum to 1; a weight of 0 is never drawn. */
export function sampleFrom(weights: ArrayLike<number>, draw: number): number {
  let total = 0;
  for (let id = 0; id < weights.length; id++) total += weights[id] ?? 0;
  if (!(total > 0)) throw new InputError(`sampleFrom: the weights sum to ${total}, so no token can be drawn.`);
  let cumulative = 0;
  let last = 0;
  for (let id = 0; id < weights.length && cumulative <= draw * total; id++) {
    const weight = weights[id] ?? 0;
    cumulative += weight;
    if (weight > 0) last = id;
  }
  return last;
}

/** Wide enough for a softmax that was computed in bf16, and narrow enough to catch logits. */
const SUM_TOLERANCE = 0.01;

/** Throws unless the row holds `width` probabilities. A `partial` row covers part of a vocabulary, and may sum to less. */
export function checkRow(place: string, row: ArrayLike<number>, width: number, extent?: 'partial'): void {
  if (row.length !== width) {
    throw new InputError(`${place} has ${row.length} values, but the vocabulary has ${width} tokens.`);
  }
  let sum = 0;
  for (let id = 0; id < width; id++) {
    const value = row[id] ?? Number.NaN;
    if (!(value >= 0)) throw new InputError(`${place} holds ${value} for token ${id}. Give probabilities, not logits.`);
    sum += value;
  }
  if (sum > 1 + SUM_TOLERANCE || (extent !== 'partial' && sum < 1 - SUM_TOLERANCE)) {
    throw new InputError(`${place} sums to ${sum}. Give probabilities that sum to 1.`);
  }
}

export function checkTokens(place: string, tokens: ArrayLike<number>, vocabularySize: number): void {
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i] ?? Number.NaN;
    if (Number.isInteger(token) && token >= 0 && token < vocabularySize) continue;
    throw new InputError(`${place}[${i}] is ${token}, but ids are whole numbers from 0 to ${vocabularySize - 1}.`);
  }
}

export function checkCount(name: string, value: number, least: number): void {
  if (Number.isInteger(value) && value >= least) return;
  throw new InputError(`${name} is ${value}. Give a whole number, ${least} or more.`);
}
