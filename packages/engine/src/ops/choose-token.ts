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
  const masses = Float64Array.from(logits, (logit) => Math.exp((logit - top) / temperature));
  const ids = [...masses.keys()];
  const candidates = topP < 1 || topK ? ids.sort((a, b) => at(masses, b) - at(masses, a)).slice(0, topK) : ids;
  const total = sum(candidates.map((id) => at(masses, id)));
  let reach = 0;
  for (let kept = 0; kept < candidates.length && reach < topP * total; kept++)
    reach += at(masses, at(candidates, kept));
  let cumulative = 0;
  for (const id of candidates) {
    cumulative += at(masses, id);
    if (cumulative > draw * reach) return id;
  }
  return best;
}
