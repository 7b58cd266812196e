/**
 * Any objective as the server's `importance_sampling`. A forward pass gives the log-probabilities, from which the
 * objective's gradient is computed here. Sent back as the sampler's, they make every ratio 1, so the advantages are the
 * gradient. Signed weights on `cross_entropy` would not do: SkyRL divides a row by their sum.
 */
import { basename } from 'node:path';
import {
  at,
  type CheckpointRef,
  createLimiter,
  InputError,
  type Learner,
  maskedPositions,
  type Objective,
  type Row,
  type StepOptions,
  type StepResult,
} from '@temperkit/core';
import { objectiveGradient } from '@temperkit/rl';
import { requireText, requireUnitTemperature } from '../requests.ts';
import type { Adapter, Targets } from './adapter.ts';
import type { Gradients } from './probe.ts';
import type { TinkerSampler } from './sampler.ts';

/** A row's trained tokens. */
interface Scored extends Targets {
  objective: Objective;
  logprobs: Float32Array;
  gradient: ArrayLike<number>;
}

/** These keep a call within about 5 MB. */
const [MOST_ROWS, MOST_TOKENS] = [1024, 80_000];

function inCalls<T extends Targets>(items: readonly T[]): T[][] {
  const calls: T[][] = [];
  let tokens = 0;
  for (const item of items) {
    const last = calls.at(-1);
    tokens += item.tokens.length;
    if (last && last.length < MOST_ROWS && tokens <= MOST_TOKENS) {
      last.push(item);
    } else {
      calls.push([item]);
      tokens = item.tokens.length;
    }
  }
  return calls;
}

export class TinkerLearner implements Learner {
  readonly #adapter: Adapter;
  readonly #sampler: TinkerSampler;
  readonly #gradients: Gradients;
  readonly #inTurn = createLimiter(1);
  /** They wait here for the step, since only then is it known what their sums are divided by. */
  #rows: Scored[] = [];

  constructor(adapter: Adapter, sampler: TinkerSampler, gradients: Gradients) {
    this.#adapter = adapter;
    this.#sampler = sampler;
    this.#gradients = gradients;
  }

  accumulate(rows: readonly Row[]): Promise<{ logprobs: Float32Array }[]> {
    return this.#inTurn(async () => {
      for (const row of rows) {
        requireUnitTemperature(row.temperature);
        requireText(row);
      }
      const all = rows.map(({ tokens, mask, objective }): Scored => {
        return { tokens, positions: maskedPositions(mask), objective, logprobs: new Float32Array(), gradient: [] };
      });
      const trained = all.filter(({ positions }) => positions.length > 0);
      await Promise.all(inCalls(trained).map((call) => this.#sampler.inPhase('pass', () => this.#forward(call))));
      this.#rows = [...this.#rows, ...trained];
      return all.map(({ logprobs }) => ({ logprobs }));
    });
  }

  step(options: StepOptions = {}): Promise<StepResult> {
    return this.#inTurn(async () => {
      if (options.optimizer === 'muon') throw new InputError('The Tinker API has only AdamW. Leave out optimizer.');
      this.#sampler.requireSound();
      const rows = this.#rows.splice(0);
      const tokens = rows.reduce((sum, { positions }) => sum + positions.length, 0);
      const { version } = this.#sampler.served;
      if (tokens === 0) return { version, tokens, gradNorm: 0, skipped: 'empty' };
      if (!rows.every(({ logprobs, gradient }) => [...logprobs, ...Array.from(gradient)].every(Number.isFinite))) {
        return { version, tokens, gradNorm: Number.NaN, skipped: 'non-finite' };
      }
      const gradNorm = await this.#sampler.replace(this.#adapter, () => this.#apply(rows, tokens, options));
      return { version: version + 1, tokens, gradNorm };
    });
  }

  save({ directory = 'weights' }: { directory?: string } = {}): Promise<CheckpointRef> {
    return this.#inTurn(async () => {
      this.#sampler.requireSound();
      return { location: await this.#adapter.save(basename(directory)), version: this.#sampler.served.version };
    });
  }

  async #forward(rows: readonly Scored[]): Promise<void> {
    const results = await this.#adapter.forward(rows);
    for (const [index, scored] of rows.entries()) {
      scored.logprobs = at(results, index);
      scored.gradient = objectiveGradient(scored.objective, scored.logprobs);
    }
  }

  /** Undoes the server's reduction, so that every token of the step weighs the same. */
  async #apply(rows: readonly Scored[], tokens: number, options: StepOptions): Promise<number> {
    const { reduction, accumulate } = this.#gradients;
    const weighted = rows.map((row) => {
      const scale = (reduction === 'mean' ? row.positions.length * rows.length : 1) / tokens;
      return { ...row, advantages: Array.from(row.gradient, (value) => scale * value) };
    });
    for (const call of accumulate ? inCalls(weighted) : [weighted]) await this.#adapter.backward(call);
    return this.#adapter.step(options);
  }
}
