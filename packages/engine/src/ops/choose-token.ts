import { at, sum } from '@temperkit/core';
import type { Choice } from './operands.ts';

/** Inverts the distribution function at the draw: from the likeliest token down if there is a cut, and else in order. */
export function chooseToken(logits: Float32Array, { temperature, topP, topK, draw, allowed }: Choice): number {
  if (allowed) {
    const theirs = new Float32Array(allowed.length);
    for (let index = 0; index < allowed.length; index++) theirs[index] = logits[allowed[index] ?? 0] ?? Number.NaN;
    return at(allowed, chooseToken(theirs, { temperature, topP, topK, draw }));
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
  // They may be among the top k, whose total counts.
  const negligible = topK ? 0 : ((1 - topP) * total) / logits.length;
  const candidates: number[] = [];
  for (let id = 0; id < masses.length; id++) if ((masses[id] ?? 0) > negligible) candidates.push(id);

  let reach = total;
  if (topP < 1 || topK) {
    candidates.sort((a, b) => at(masses, b) - at(masses, a));
    if (topK) {
      candidates.splice(topK);
      total = sum(candidates.map((id) => at(masses, id)));
    }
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
