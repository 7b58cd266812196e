import { at, createLimiter, type Sample, type SampleRequest, type ScoreRequest, unlessAborted } from '@temperkit/core';
import { z } from 'zod';
import {
  nothingSampled,
  requireText,
  requireUnitTemperature,
  samplingOf,
  scoresAt,
  stopReasonOf,
} from '../requests.ts';
import type { Adapter, Source } from './adapter.ts';
import { modelInputOf, type Session } from './session.ts';

export interface Served {
  source: Source;
  version: number;
  /** Absent where the base is sampled by its name. */
  adapter?: Adapter;
  /** Whether sampling gives a prompt's log-probabilities. If not, the adapter's forward pass does. */
  scoresPrompts: boolean;
}

const MOST_IN_FLIGHT = 256;
const sampledSchema = z.object({
  sequences: z.tuple([z.object({ tokens: z.array(z.int()), logprobs: z.array(z.number()) })]),
});
const scoredSchema = z.object({ prompt_logprobs: z.array(z.number().nullable()) });

export class TinkerSampler {
  readonly served: Served;
  readonly #session: Session;
  readonly #contextLength: number;
  readonly #inTurn = createLimiter(MOST_IN_FLIGHT);
  /** The API can neither cancel nor stream. An aborted sample runs on, and is handed to the request that repeats it. */
  readonly #abandoned = new Map<string, Promise<Sample>>();
  /** After a step that failed, the server may hold any part of it, so nothing more is sampled, trained or saved. */
  #failure: unknown;

  constructor(session: Session, served: Served, contextLength: number) {
    this.#session = session;
    this.served = served;
    this.#contextLength = contextLength;
  }

  async sample(request: SampleRequest): Promise<Sample> {
    const sampling = samplingOf(request, this.#contextLength);
    if (request.signal?.aborted) return nothingSampled('aborted');
    if (sampling.max_tokens <= 0) return nothingSampled(stopReasonOf(request, []));
    const body = { prompt: modelInputOf(request.prompt), sampling_params: { ...sampling, stop: request.stop } };
    const key = JSON.stringify(body);
    const work =
      this.#abandoned.get(key) ??
      this.#ask(sampledSchema, body).then(
        ({
          result: {
            sequences: [{ tokens, logprobs }],
          },
          version,
        }) => {
          return { tokens, logprobs, versions: tokens.map(() => version), stopReason: stopReasonOf(request, tokens) };
        },
      );
    this.#abandoned.delete(key);
    const sample = await unlessAborted(work, request.signal);
    for (const token of sample?.tokens ?? []) request.onToken?.(token);
    if (sample) return sample;
    this.#abandoned.set(key, work);
    for (const oldest of this.#abandoned.keys())
      if (this.#abandoned.size > 4 * MOST_IN_FLIGHT) this.#abandoned.delete(oldest);
    return nothingSampled('aborted');
  }

  async score(request: ScoreRequest): Promise<Float32Array> {
    requireUnitTemperature(request.temperature);
    requireText(request);
    const { adapter, scoresPrompts } = this.served;
    if (request.tokens.length < 2) return scoresAt(request, []);
    if (adapter && !scoresPrompts) {
      const positions = Array.from({ length: request.tokens.length - 1 }, (_, i) => i + 1);
      const pass = () => this.inPhase('pass', () => adapter.forward([{ tokens: request.tokens, positions }]));
      return scoresAt(request, Array.from(at(await this.#inTurn(pass), 0)));
    }
    const body = { prompt: modelInputOf(request.tokens), sampling_params: { max_tokens: 1 }, prompt_logprobs: true };
    const { prompt_logprobs: all } = (await this.#ask(scoredSchema, body)).result;
    // vLLM has a null for the first token, and JAX leaves it out.
    return scoresAt(
      request,
      all.slice(all.length - request.tokens.length + 1).map((value) => value ?? Number.NaN),
    );
  }

  requireSound(): void {
    if (this.#failure) throw this.#failure;
  }

  inPhase<T>(phase: string | symbol, work: () => Promise<T>): Promise<T> {
    return this.#session.inPhase(phase, () => {
      this.requireSound();
      return work();
    });
  }

  /** Runs `change` with the server to itself, and then samples from the adapter's new weights. */
  replace<T>(adapter: Adapter, change: () => Promise<T>): Promise<T> {
    return this.inPhase(Symbol('step'), async () => {
      try {
        const result = await change();
        this.served.source = await adapter.publish();
        this.served.version++;
        return result;
      } catch (error) {
        this.#failure = error;
        throw error;
      }
    });
  }

  async #wake(adapter: Adapter): Promise<void> {
    try {
      this.served.source = await adapter.publish();
    } catch (error) {
      this.#session.awake = undefined;
      throw error;
    }
  }

  #ask<T>(schema: z.ZodType<T>, body: object): Promise<{ result: T; version: number }> {
    return this.#inTurn(() =>
      this.inPhase('sample', async () => {
        if (this.served.adapter) this.#session.awake ??= this.#wake(this.served.adapter);
        await this.#session.awake;
        const { source, version } = this.served;
        return { result: await this.#session.sample(schema, source, body), version };
      }),
    );
  }
}
