/**
 * Quantile balancing: each step sets a router's bias so that its experts would have had equal shares of that step's
 * tokens. It needs no auxiliary loss and has no rate to tune.
 *
 * Let c be a token's best biased score among the experts that it did not choose. Expert j takes the token if
 * s_j + b_j > c, so it takes the share k / n when -b_j is the (1 - k / n)-quantile of the margins s_j - c.
 */
import { at, InputError } from '@temperkit/core';
import type { Architecture, RoutingObserver } from '../models/architecture.ts';
import { choicesOf } from '../ops/expert-ops.ts';
import type { Weight } from '../ops/ops.ts';

/** One micro-batch's tokens, at one router. */
interface Margins {
  /** [rows, experts] */
  values: Float32Array;
  /** How many sequences share each row. */
  uses: Int32Array;
}

interface Tally {
  chosen: number;
  batches: Margins[];
  /** The tokens that each expert took. */
  loads: Float64Array;
}

export function checkBalanceable({ name, parameters }: Architecture): void {
  if (parameters.some(({ role }) => role === 'routing-bias')) return;
  throw new InputError(`balanceExperts sets the routers' e_score_correction_bias, and this ${name} model has none.`);
}

function marginsOf(logits: Float32Array, bias: Float32Array, chosen: number): Float32Array {
  const experts = bias.length;
  const margins = new Float32Array(logits.length);
  const [scores, biased] = [new Float64Array(experts), new Float64Array(experts)];
  for (let start = 0; start < logits.length; start += experts) {
    for (let expert = 0; expert < experts; expert++) {
      const score = 1 / (1 + Math.exp(-(logits[start + expert] ?? 0)));
      scores[expert] = score;
      biased[expert] = score + (bias[expert] ?? 0);
    }
    const cutoff = at(biased.sort(), experts - chosen - 1);
    for (let expert = 0; expert < experts; expert++) margins[start + expert] = (scores[expert] ?? 0) - cutoff;
  }
  return margins;
}

/** Interpolates between neighbours. It sorts `values`. */
function quantile(values: Float32Array, share: number): number {
  const place = share * (values.sort().length - 1);
  const [below, above] = [at(values, Math.floor(place)), at(values, Math.ceil(place))];
  return below + (above - below) * (place % 1);
}

function balancedBias({ chosen, batches, loads }: Tally): Float32Array {
  const experts = loads.length;
  const column = new Float32Array(loads.reduce((sum, load) => sum + load) / chosen);
  const bias = loads.map((_, expert) => {
    let next = 0;
    for (const { values, uses } of batches) {
      for (let row = 0; row < uses.length; row++) {
        for (let use = uses[row] ?? 0; use > 0; use--) column[next++] = values[row * experts + expert] ?? 0;
      }
    }
    return -quantile(column, 1 - chosen / experts);
  });
  const mean = bias.reduce((sum, value) => sum + value) / experts;
  return Float32Array.from(bias, (value) => value - mean);
}

/**
 * Keeps every margin until the step, so the quantiles are exact. A prefix that several rows share counts once for each,
 * which makes them independent of how the rows fell into micro-batches.
 */
export class Balancer {
  readonly #tallies = new Map<Weight, Tally>();
  /** Set during a pass that learns. A block that is recomputed routes again, and `seen` ignores that. */
  #pass: { uses: Int32Array; seen: Set<Weight> } | undefined;

  readonly observe: RoutingObserver = (bias, logits, assignment) => {
    if (!this.#pass || this.#pass.seen.has(bias)) return;
    const [{ experts }, choices] = [assignment, choicesOf(assignment)];
    const chosen = choices.length / logits.shape[0];
    if (chosen === experts) return;
    const { uses, seen } = this.#pass;
    if (uses.length !== logits.shape[0]) throw new RangeError('a router must see every row of the batch');
    seen.add(bias);
    const tally = this.#tallies.get(bias) ?? { chosen, batches: [], loads: new Float64Array(experts) };
    this.#tallies.set(bias, tally);
    tally.batches.push({ values: marginsOf(logits.dataSync<'float32'>(), bias.read('master', 0, 1), chosen), uses });
    choices.forEach((expert, slot) => {
      tally.loads[expert] = at(tally.loads, expert) + at(uses, Math.floor(slot / chosen));
    });
  };

  /** Counts the routing that `pass` does, of rows that are each shared by `uses` sequences. */
  watch(uses: Int32Array, pass: () => void): void {
    this.#pass = { uses, seen: new Set() };
    try {
      pass();
    } finally {
      this.#pass = undefined;
    }
  }

  /** Sets the biases. Returns the busiest expert's load under the old ones, as a multiple of an even share. */
  step(): number {
    let busiest = 1;
    for (const [bias, tally] of this.#tallies) {
      const even = tally.loads.reduce((sum, load) => sum + load) / tally.loads.length;
      busiest = Math.max(busiest, Math.max(...tally.loads) / even);
      bias.write('master', 0, balancedBias(tally));
    }
    this.discard();
    return busiest;
  }

  discard(): void {
    this.#tallies.clear();
  }
}
