/**
 * Losses for training a draft, at one token, with p the target's distribution, q the softmax of the draft's logits and
 * a = Σ min(p, q) the acceptance rate. The LK losses (arXiv 2602.23881) aim at a itself, where KL aims at it only through
 * q = p, which a small draft cannot reach.
 */
import { at, InputError } from '@temperkit/core';
import { checkCount, checkRow, likeliest } from './distribution.ts';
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

/** One token's two distributions, over the draft's vocabulary. */
interface Pair {
  /** Not renormalised: what lies outside the draft's vocabulary is truly lost. */
  p: Float64Array;
  q: Float64Array;
  logQ(index: number): number;
  coverage: number;
  acceptance: number;
}

/** Adds `weight` times a loss's gradient to `gradient`, and returns the loss. */
type Term = (pair: Pair, weight: number, gradient: Float32Array) => number;

/** Below this, the terms of the acceptance rate may have underflowed. */
const TINY = 1e-200;

/** For a draft that is so confidently wrong that the acceptance rate must be summed in logs. */
const remoteLikelihood: Term = ({ p, q, logQ }, weight, gradient) => {
  const overlap = p.map((mass, i) => Math.min(logQ(i), Math.log(mass)));
  const top = overlap.reduce((a, b) => Math.max(a, b));
  const logAcceptance = top + Math.log(overlap.reduce((sum, value) => sum + Math.exp(value - top), 0));
  const shares = p.map((mass, i) => (logQ(i) < Math.log(mass) ? Math.exp(logQ(i) - logAcceptance) : 0));
  const total = shares.reduce((sum, share) => sum + share, 0);
  for (const [i, share] of shares.entries()) gradient[i] = at(gradient, i) + weight * (at(q, i) * total - share);
  return -logAcceptance;
};

/** Only a token that the draft underrates adds to a when it is raised. */
const likelihood: Term = (pair, weight, gradient) => {
  const { p, q, acceptance } = pair;
  if (acceptance < TINY) return remoteLikelihood(pair, weight, gradient);
  let underrated = 0;
  for (let i = 0; i < q.length; i++) if ((q[i] ?? 0) < (p[i] ?? 0)) underrated += q[i] ?? 0;
  const scale = weight / acceptance;
  for (let i = 0; i < q.length; i++) {
    const mass = q[i] ?? 0;
    gradient[i] = (gradient[i] ?? 0) + scale * mass * (mass < (p[i] ?? 0) ? underrated - 1 : underrated);
  }
  return -Math.log(acceptance);
};

/** p is renormalised here, or the divergence from a reduced vocabulary would be infinite. */
const divergence: Term = ({ p, q, logQ, coverage }, weight, gradient) => {
  let loss = 0;
  for (let i = 0; i < q.length; i++) {
    const mass = (p[i] ?? 0) / coverage;
    if (mass > 0) loss += mass * (Math.log(mass) - logQ(i));
    gradient[i] = (gradient[i] ?? 0) + weight * ((q[i] ?? 0) - mass);
  }
  return loss;
};

/** A trainer calls this for every token at every step, so it is plain loops with one exponential an id. */
function evaluate(
  caller: string,
  { target, logits, vocabulary }: DraftLossInput,
  lossOf: (pair: Pair, gradient: Float32Array) => number,
): DraftLoss {
  checkRow(`${caller}: target`, target, vocabulary?.targetSize ?? logits.length);
  if (vocabulary && vocabulary.ids.length !== logits.length) {
    throw new InputError(`${caller}: there are ${logits.length} logits for ${vocabulary.ids.length} draft ids.`);
  }
  const [p, q] = [new Float64Array(logits.length), new Float64Array(logits.length)];
  const top = at(logits, likeliest(logits));
  const ids = vocabulary?.ids;
  let total = 0;
  for (let i = 0; i < q.length; i++) {
    const mass = Math.exp((logits[i] ?? 0) - top);
    q[i] = mass;
    total += mass;
  }
  let coverage = 0;
  let acceptance = 0;
  for (let i = 0; i < q.length; i++) {
    const wanted = target[ids?.[i] ?? i] ?? 0;
    const given = (q[i] ?? 0) / total;
    p[i] = wanted;
    q[i] = given;
    coverage += wanted;
    acceptance += Math.min(given, wanted);
  }
  const gradient = new Float32Array(q.length);
  const normalizer = Math.log(total);
  const logQ = (i: number): number => (logits[i] ?? 0) - top - normalizer;
  const loss = coverage === 0 ? 0 : lossOf({ p, q, logQ, coverage, acceptance }, gradient);
  return { loss, gradient, acceptance, coverage };
}

/** −log a, which Kimi K3 trains its draft on. For a one-hot target it is the usual negative log-likelihood. */
export function lkLoss(input: DraftLossInput): DraftLoss {
  return evaluate('lkLoss', input, (pair, gradient) => likelihood(pair, 1, gradient));
}

/** KL(p ‖ q). */
export function klLoss(input: DraftLossInput): DraftLoss {
  return evaluate('klLoss', input, (pair, gradient) => divergence(pair, 1, gradient));
}

/** KL's share of the hybrid loss, exp(−η · meanAcceptance). */
export function hybridWeight(meanAcceptance: number, eta = 3): number {
  // A mean of sums of f32 probabilities can pass 1 by rounding.
  if (!(meanAcceptance >= 0 && meanAcceptance <= 1.01 && eta >= 0 && Number.isFinite(eta))) {
    throw new InputError(
      `hybridLoss: meanAcceptance is ${meanAcceptance} and eta is ${eta}. Give a rate from 0 to 1, and 0 or more.`,
    );
  }
  return Math.exp(-eta * meanAcceptance);
}

/** w · KL + (1 − w) · (1 − a), with w the `hybridWeight`: KL while the draft is poor, then total variation. */
export function hybridLoss(input: HybridLossInput): DraftLoss {
  const weight = hybridWeight(input.meanAcceptance, input.eta);
  return evaluate('hybridLoss', input, (pair, gradient) => {
    // The gradient of 1 − a is a times that of −log a.
    likelihood(pair, (1 - weight) * pair.acceptance, gradient);
    return weight * divergence(pair, weight, gradient) + (1 - weight) * (1 - pair.acceptance);
  });
}

/** The weight of each unrolled step's loss. A later token counts only if all before it are accepted. */
export function stepWeights(steps = 7, decay = 0.8): number[] {
  checkCount('stepWeights: steps', steps, 1);
  if (!(decay > 0 && decay <= 1)) throw new InputError(`stepWeights: decay is ${decay}. Give more than 0, at most 1.`);
  return Array.from({ length: steps }, (_, step) => decay ** step);
}
