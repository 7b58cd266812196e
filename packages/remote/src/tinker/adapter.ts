/** One LoRA adapter on the server, and the calls that it takes. */
import { randomUUID } from 'node:crypto';
import { at, type StepOptions } from '@temperkit/core';
import { z } from 'zod';
import { modelInputOf, type Session } from './session.ts';

/** A sequence, and the places of the tokens that count. */
export interface Targets {
  tokens: ArrayLike<number>;
  positions: ArrayLike<number>;
}

/** With a value for each position. `logprobs` are the adapter's own, which makes every importance ratio 1. */
export interface Weighted extends Targets {
  logprobs: ArrayLike<number>;
  advantages: ArrayLike<number>;
}

/** What a request to sample names. */
export type Source = { base_model: string } | { sampling_session_id: string };

const passSchema = z.object({
  loss_fn_outputs: z.array(z.object({ logprobs: z.object({ data: z.array(z.number().nullable()) }) })),
});
const steppedSchema = z.object({ metrics: z.record(z.string(), z.number().nullable()).nullish() });
const publishedSchema = z.object({ sampling_session_id: z.string() });
const savedSchema = z.object({ path: z.string() });

/** `inputs` has values for the positions. A datum has one for each prediction. */
function datumOf({ tokens: given, positions }: Targets, inputs: Record<string, ArrayLike<number>> = {}) {
  const tokens = Array.from(given);
  const shape = [tokens.length - 1];
  const weights = Array.from(positions, () => 1);
  const spread = Object.entries<ArrayLike<number>>({ weights, ...inputs }).map(([name, values]) => {
    const data = new Array<number>(tokens.length - 1).fill(0);
    for (let i = 0; i < positions.length; i++) data[at(positions, i) - 1] = at(values, i);
    return [name, { data, dtype: 'float32', shape }];
  });
  return {
    model_input: modelInputOf(tokens.slice(0, -1)),
    loss_fn_inputs: { target_tokens: { data: tokens.slice(1), dtype: 'int64', shape }, ...Object.fromEntries(spread) },
  };
}

export class Adapter {
  readonly #session: Session;
  readonly #id: string;

  private constructor(session: Session, id: string) {
    this.#session = session;
    this.#id = id;
  }

  /** A new adapter changes nothing, so it computes what the base does. */
  static async create(session: Session, base: string, rank: number, seed = 0): Promise<Adapter> {
    const body = { base_model: base, lora_config: { rank, seed: seed % 2 ** 31 } };
    return new Adapter(session, await session.createModel(body));
  }

  async forward(rows: readonly Targets[]): Promise<Float32Array[]> {
    const input = { data: rows.map((row) => datumOf(row)), loss_fn: 'cross_entropy' };
    this.#session.awake = undefined;
    const { loss_fn_outputs: outputs } = await this.#compute(passSchema, 'forward', { forward_input: input });
    return rows.map(({ positions }, index) => {
      const { data } = at(outputs, index).logprobs;
      return Float32Array.from(positions, (position) => data[position - 1] ?? Number.NaN);
    });
  }

  async backward(rows: readonly Weighted[]): Promise<void> {
    const data = rows.map((row) => datumOf(row, { logprobs: row.logprobs, advantages: row.advantages }));
    const body = { forward_backward_input: { data, loss_fn: 'importance_sampling' } };
    this.#session.awake = undefined;
    await this.#compute(z.unknown(), 'forward_backward', body, true);
  }

  /** Returns the gradient's norm, or NaN if the server does not say. */
  async step(options: StepOptions): Promise<number> {
    const { learningRate = 1e-5, betas = [0.9, 0.95], epsilon = 1e-8, weightDecay = 0, maxGradNorm = 1 } = options;
    const [beta1, beta2] = betas;
    const adam = {
      learning_rate: learningRate,
      beta1,
      beta2,
      eps: epsilon,
      weight_decay: weightDecay,
      grad_clip_norm: maxGradNorm,
    };
    const { metrics } = await this.#compute(steppedSchema, 'optim_step', { adam_params: adam }, true);
    return Object.entries(metrics ?? {}).find(([name]) => name.includes('grad_norm'))?.[1] ?? Number.NaN;
  }

  /** Hands the weights to the samplers. Under a `path`, FSDP and Megatron would write the whole merged model too. */
  async publish(): Promise<Source> {
    const id = this.#session.nextSequenceId();
    const body = { sampling_session_seq_id: id, seq_id: id };
    const source = await this.#compute(publishedSchema, 'save_weights_for_sampler', body, true);
    this.#session.awake ??= Promise.resolve();
    return source;
  }

  /** Names are never reused, so a call that is repeated cannot overwrite or be refused. */
  async save(stem: string): Promise<string> {
    const path = `${stem.replace(/[^\w-]/g, '-').slice(0, 200)}-${randomUUID().slice(0, 8)}`;
    return (await this.#compute(savedSchema, 'save_weights', { path }, true)).path;
  }

  async load(path: string, optimizer: boolean): Promise<void> {
    await this.#compute(z.unknown(), 'load_weights', { path, optimizer });
  }

  /** Frees one of the server's few places. If that fails, the end of the session frees it. */
  async unload(): Promise<void> {
    await this.#compute(z.unknown(), 'unload_model', {}).catch(() => {});
  }

  #compute<T>(schema: z.ZodType<T>, route: string, body: object, once = false): Promise<T> {
    return this.#session.compute(schema, route, { model_id: this.#id, ...body }, once);
  }
}
