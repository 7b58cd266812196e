import { at } from '@temperkit/core';

export interface Choice {
  temperature: number;
  topP: number;
  /** Uniform on [0, 1). */
  draw: number;
  /** The only tokens that may be chosen. By default all. */
  allowed?: readonly number[];
}

/**
 * Inverts the distribution function at the draw. Below a `topP` of 1, only the fewest likeliest tokens that together
 * reach it can be chosen.
 */
export function chooseToken(logits: Float32Array, { temperature, topP, draw, allowed }: Choice): number {
  if (allowed) {
    const theirs = new Float32Array(allowed.length);
    for (let index = 0; index < allowed.length; index++) theirs[index] = logits[allowed[index] ?? 0] ?? Number.NaN;
    return at(allowed, chooseToken(theirs, { temperature, topP, draw }));
  }
  let best = 0;
  for (let id = 1; id < logits.length; id++) if ((logits[id] ?? 0) > (logits[best] ?? 0)) best = id;
  if (temperature === 0) return best;

  const top = at(logits, best);
  const masses = new Float64Array(logits.length);
  let total = 0;
  for (let id = 0; id < logits.length; id++) {
    const mass = Math.exp(((logits[id] ?? 0) - top) / temperature);
    masses[id] = mass;
    total += mass;
  }
  // Tokens at or below this mass add up to at most 1 − topP, so none is in the nucleus and they need no sorting.
  const negligible = ((1 - topP) * total) / logits.length;
  const candidates: number[] = [];
  for (let id = 0; id < masses.length; id++) if ((masses[id] ?? 0) > negligible) candidates.push(id);

  let reach = total;
  if (topP < 1) {
    candidates.sort((a, b) => at(masses, b) - at(masses, a));
    reach = 0;
    for (let kept = 0; kept < candidates.length && reach < topP * total; kept++)
      reach += at(masses, at(candidates, kept));
  }
  let cumulative = 0;
  for (const id of candidates) {
    cumulative += at(masses, id);
    if (cumulative > draw * reach) return id;
  }
  return best;
}
