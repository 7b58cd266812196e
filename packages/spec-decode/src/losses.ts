/**
 * Losses for training a draft, at one token, with p the target's distribution, q the softmax of the draft's logits and
 * a = Σ min(p, q) the acceptance rate. The LK losses (arXiv 2602.23881) aim at a itself, where KL aims at it only through
 * q = p, which a small draft cannot reach.
 */
import { at, InputError } from '@temperkit/core';
import { checkCount, checkRow, logSoftmax } from './distribution.ts';
import type { DraftVocabulary } from './vocabulary.ts';

export interface DraftLossInput {
  /** The target's probabilities, over its whole vocabulary. */
  target: ArrayLike<number>;
  /** The draft's, over its own vocabulary. */
  logits: ArrayLike<number>;
  vocabulary?: DraftVocabulary;
}

export interface HybridLossInput extends DraftLossInput {
  /** The mean acceptance over the batch, at this step of the draft. It is a constant: no gradient goes through it. */
  meanAcceptance: number;
  /** Default 3. */
  eta?: number;
}

export interface DraftLoss {
  loss: number;
  /** dloss/dlogit, not yet divided by the step's token count. */
  gradient: Float32Array;
  acceptance: number;
  /** The target's mass inside the draft's vocabulary, which bounds the acceptance. At 0, loss and gradient are 0. */
  coverage: number;
}

interface Term {
  loss: number;
  gradient: Float64Array;
}

/** p is not renormalised here: what lies outside the draft's vocabulary is truly lost. */
function likelihood(p: Float64Array, logQ: Float64Array): Term {
  // In logs, since a draft that is confidently wrong has an acceptance that underflows.
  const overlap = logQ.map((logprob, i) => Math.min(logprob, Math.log(p[i] ?? 0)));
  const top = overlap.reduce((a, b) => Math.max(a, b));
  const logAcceptance = top + Math.log(overlap.reduce((sum, value) => sum + Math.exp(value - top), 0));
  // Only a token that the draft underrates adds to a when it is raised.
  const shares = logQ.map((logprob, i) => (logprob < Math.log(p[i] ?? 0) ? Math.exp(logprob - logAcceptance) : 0));
  const total = shares.reduce((sum, share) => sum + share, 0);
  return { loss: -logAcceptance, gradient: shares.map((share, i) => Math.exp(logQ[i] ?? 0) * total - share) };
}

/** p is renormalised here, or the divergence from a reduced vocabulary would be infinite. */
function divergence(p: Float64Array, logQ: Float64Array, coverage: number): Term {
  const inside = p.map((mass) => mass / coverage);
  return {
    loss: inside.reduce((sum, mass, i) => (mass > 0 ? sum + mass * (Math.log(mass) - (logQ[i] ?? 0)) : sum), 0),
    gradient: inside.map((mass, i) => Math.exp(logQ[i] ?? 0) - mass),
  };
}

function evaluate(
  caller: string,
  { target, logits, vocabulary }: DraftLossInput,
  termOf: (p: Float64Array, logQ: Float64Array, coverage: number) => Term,
): DraftLoss {
  checkRow(`${caller}: target`, target, vocabulary?.targetSize ?? logits.length);
  if (vocabulary && vocabulary.ids.length !== logits.length) {
    throw new InputError(`${caller}: there are ${logits.length} logits for ${vocabulary.ids.length} draft ids.`);
  }
  const p = vocabulary ? Float64Array.from(vocabulary.ids, (id) => at(target, id)) : Float64Array.from(target);
  const logQ = logSoftmax(logits);
  const coverage = p.reduce((sum, mass) => sum + mass, 0);
  if (coverage === 0) return { loss: 0, gradient: new Float32Array(p.length), acceptance: 0, coverage };
  const { loss, gradient } = termOf(p, logQ, coverage);
  const acceptance = p.reduce((sum, mass, i) => sum + Math.min(mass, Math.exp(logQ[i] ?? 0)), 0);
  return { loss, gradient: Float32Array.from(gradient), acceptance, coverage };
}

/** −log a, which Kimi K3 trains its draft on. For a one-hot target it is the usual negative log-likelihood. */
export function lkLoss(input: DraftLossInput): DraftLoss {
  return evaluate('lkLoss', input, likelihood);
}

/** KL(p ‖ q). */
export function klLoss(input: DraftLossInput): DraftLoss {
  return evaluate('klLoss', input, divergence);
}

/** w · KL + (1 − w) · (1 − a), with w = exp(−η · meanAcceptance): KL while the draft is poor, then total variation. */
export function hybridLoss(input: HybridLossInput): DraftLoss {
  const { meanAcceptance, eta = 3 } = input;
  // A mean of sums of f32 probabilities can pass 1 by rounding.
  if (!(meanAcceptance >= 0 && meanAcceptance <= 1.01 && eta >= 0 && Number.isFinite(eta))) {
    throw new InputError(
      `hybridLoss: meanAcceptance is ${meanAcceptance} and eta is ${eta}. Give a rate from 0 to 1, and 0 or more.`,
    );
  }
  const weight = Math.exp(-eta * meanAcceptance);
  return evaluate('hybridLoss', input, (p, logQ, coverage) => {
    const [kl, lk] = [divergence(p, logQ, coverage), likelihood(p, logQ)];
    const acceptance = Math.exp(-lk.loss);
    return {
      loss: weight * kl.loss + (1 - weight) * (1 - acceptance),
      gradient: kl.gradient.map((slope, i) => weight * slope + (1 - weight) * acceptance * (lk.gradient[i] ?? 0)),
    };
  });
}

/** The weight of each unrolled step's loss. A later token counts only if all before it are accepted. */
export function stepWeights(steps = 7, decay = 0.8): number[] {
  checkCount('stepWeights: steps', steps, 1);
  if (!(decay > 0 && decay <= 1)) throw new InputError(`stepWeights: decay is ${decay}. Give more than 0, at most 1.`);
  return Array.from({ length: steps }, (_, step) => decay ** step);
}
