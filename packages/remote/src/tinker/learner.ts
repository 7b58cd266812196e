/**
 * Any objective as the server's `importance_sampling`. A forward pass gives the log-probabilities, from which the
 * objective's gradient is computed here. Sent back as the sampler's, they make every ratio 1, so the advantages are the
 * gradient. Signed weights on `cross_entropy` would not do: SkyRL divides a row by their sum.
 */
import { randomUUID } from 'node:crypto';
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
import { distillationRewards } from '@temperkit/mopd';
import { policyGradient } from '@temperkit/rl';
import { z } from 'zod';
import { requireUnitTemperature } from '../requests.ts';
import type { TinkerSampler, Weights } from './sampler.ts';
import { modelInputOf, type Session } from './session.ts';

/** How a server adds up a step: the mean over rows of each row's mean, or the plain sum. */
export type Reduction = 'mean' | 'sum';

/** A row's trained tokens. */
interface Scored {
  row: Row;
  positions: ArrayLike<number>;
  logprobs: Float32Array;
  gradient: ArrayLike<number>;
}

/** A call has at most 1,024 rows and 5 MB in Tinker's own client, and a token takes up to about 60 bytes. */
const [MOST_ROWS, MOST_TOKENS] = [1024, 80_000];
const passSchema = z.object({
  loss_fn_outputs: z.array(z.object({ logprobs: z.object({ data: z.array(z.number().nullable()) }) })),
});
const steppedSchema = z.object({ metrics: z.record(z.string(), z.number().nullable()).nullish() });
const savedSchema = z.object({ path: z.string() });

function gradientOf(objective: Objective, logprobs: Float32Array): ArrayLike<number> {
  if (objective.kind === 'weights') return Array.from(objective.weights);
  if (objective.kind === 'policy') return policyGradient({ ...objective, logprobs });
  const { teacherLogprobs: teacher, maxReward } = objective;
  const advantages = distillationRewards({ teacher, student: logprobs, maxReward });
  return policyGradient({ ...objective, logprobs, advantages });
}

function inCalls<T extends { row: Row }>(items: readonly T[]): T[][] {
  const calls: T[][] = [];
  let tokens = 0;
  for (const item of items) {
    const last = calls.at(-1);
    tokens += item.row.tokens.length;
    if (last && last.length < MOST_ROWS && tokens <= MOST_TOKENS) {
      last.push(item);
    } else {
      calls.push([item]);
      tokens = item.row.tokens.length;
    }
  }
  return calls;
}

/** `inputs` gives values for the trained tokens. A datum has one for each prediction. */
function datumOf({ row, positions }: Pick<Scored, 'row' | 'positions'>, inputs: Record<string, (i: number) => number>) {
  const tokens = Array.from(row.tokens);
  const shape = [tokens.length - 1];
  const spread = Object.entries<(i: number) => number>({ weights: () => 1, ...inputs }).map(([name, valueAt]) => {
    const data = new Array<number>(tokens.length - 1).fill(0);
    for (let i = 0; i < positions.length; i++) data[at(positions, i) - 1] = valueAt(i);
    return [name, { data, dtype: 'float32', shape }];
  });
  return {
    model_input: modelInputOf(tokens.slice(0, -1)),
    loss_fn_inputs: { target_tokens: { data: tokens.slice(1), dtype: 'int64', shape }, ...Object.fromEntries(spread) },
  };
}

/** Names are never reused, so a call that is repeated cannot overwrite or be refused. */
const uniqueName = (stem: string): string =>
  `${stem.replace(/[^\w-]/g, '-').slice(0, 200)}-${randomUUID().slice(0, 8)}`;

export async function publish(session: Session, model: string, version: number): Promise<Weights> {
  const body = { model_id: model, path: uniqueName(`v${version}`) };
  return {
    source: { model_path: (await session.compute(savedSchema, 'save_weights_for_sampler', body, true)).path },
    version,
  };
}

export class TinkerLearner implements Learner {
  readonly #session: Session;
  readonly #model: string;
  readonly #sampler: TinkerSampler;
  readonly #reduction: Reduction;
  readonly #inTurn = createLimiter(1);
  /** They wait here for the step, since only then is it known what their sums are divided by. */
  #rows: Scored[] = [];
  #failure: unknown;

  constructor(session: Session, model: string, sampler: TinkerSampler, reduction: Reduction) {
    this.#session = session;
    this.#model = model;
    this.#sampler = sampler;
    this.#reduction = reduction;
  }

  accumulate(rows: readonly Row[]): Promise<{ logprobs: Float32Array }[]> {
    return this.#whileSound(async () => {
      for (const { temperature } of rows) requireUnitTemperature(temperature);
      const all = rows.map((row): Scored => {
        return { row, positions: maskedPositions(row.mask), logprobs: new Float32Array(), gradient: [] };
      });
      const trained = all.filter(({ positions }) => positions.length > 0);
      await Promise.all(inCalls(trained).map((call) => this.#forward(call)));
      this.#rows = [...this.#rows, ...trained];
      return all.map(({ logprobs }) => ({ logprobs }));
    });
  }

  step(options: StepOptions = {}): Promise<StepResult> {
    return this.#whileSound(async () => {
      if (options.optimizer === 'muon') throw new InputError('The Tinker API has only AdamW. Leave out optimizer.');
      const rows = this.#rows.splice(0);
      const tokens = rows.reduce((sum, { positions }) => sum + positions.length, 0);
      const { version } = this.#sampler.weights;
      if (tokens === 0) return { version, tokens, gradNorm: 0, skipped: 'empty' };
      if (!rows.every(({ logprobs, gradient }) => [...logprobs, ...Array.from(gradient)].every(Number.isFinite))) {
        return { version, tokens, gradNorm: Number.NaN, skipped: 'non-finite' };
      }
      try {
        const { gradNorm } = await this.#sampler.replace(async () => ({
          gradNorm: await this.#apply(rows, tokens, options),
          weights: await publish(this.#session, this.#model, version + 1),
        }));
        return { version: version + 1, tokens, gradNorm };
      } catch (error) {
        this.#failure = error;
        throw error;
      }
    });
  }

  save({ directory = 'weights' }: { directory?: string } = {}): Promise<CheckpointRef> {
    return this.#whileSound(async () => {
      const body = { model_id: this.#model, path: uniqueName(basename(directory)) };
      const { path } = await this.#session.compute(savedSchema, 'save_weights', body, true);
      return { location: path, version: this.#sampler.weights.version };
    });
  }

  /** After a step that failed, the server may hold any part of it, so nothing more is trained or saved. */
  #whileSound<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(() => (this.#failure ? Promise.reject(this.#failure) : work()));
  }

  async #forward(rows: readonly Scored[]): Promise<void> {
    const input = { data: rows.map((row) => datumOf(row, {})), loss_fn: 'cross_entropy' };
    const pass = await this.#session.compute(passSchema, 'forward', { model_id: this.#model, forward_input: input });
    for (const [index, scored] of rows.entries()) {
      const { data } = at(pass.loss_fn_outputs, index).logprobs;
      scored.logprobs = Float32Array.from(scored.positions, (position) => data[position - 1] ?? Number.NaN);
      scored.gradient = gradientOf(scored.row.objective, scored.logprobs);
    }
  }

  /** Gives the gradient's norm, or NaN if the server does not say. */
  async #apply(rows: readonly Scored[], tokens: number, options: StepOptions): Promise<number> {
    for (const call of inCalls(rows)) {
      const data = call.map((row) => {
        const scale = (this.#reduction === 'mean' ? row.positions.length * rows.length : 1) / tokens;
        return datumOf(row, { logprobs: (i) => at(row.logprobs, i), advantages: (i) => scale * at(row.gradient, i) });
      });
      const body = { model_id: this.#model, forward_backward_input: { data, loss_fn: 'importance_sampling' } };
      await this.#session.compute(z.unknown(), 'forward_backward', body, true);
    }
    const {
      learningRate = 1e-5,
      betas: [beta1, beta2] = [0.9, 0.95],
      epsilon = 1e-8,
      weightDecay = 0,
      maxGradNorm = 1,
    } = options;
    const adam = {
      learning_rate: learningRate,
      beta1,
      beta2,
      eps: epsilon,
      weight_decay: weightDecay,
      grad_clip_norm: maxGradNorm,
    };
    const body = { model_id: this.#model, adam_params: adam };
    const { metrics } = await this.#session.compute(steppedSchema, 'optim_step', body, true);
    return Object.entries(metrics ?? {}).find(([name]) => name.includes('grad_norm'))?.[1] ?? Number.NaN;
  }
}
