import { createLimiter, type Sample, type SampleRequest, type ScoreRequest } from '@temperkit/core';
import { z } from 'zod';
import { nothingSampled, requireUnitTemperature, samplingOf, scoresAt, stopReasonOf } from '../requests.ts';
import { modelInputOf, type Session } from './session.ts';

export interface Weights {
  source: { base_model: string } | { model_path: string };
  version: number;
}

const MOST_IN_FLIGHT = 256;
const sampledSchema = z.object({
  sequences: z.tuple([z.object({ tokens: z.array(z.int()), logprobs: z.array(z.number()) })]),
});
const scoredSchema = z.object({ prompt_logprobs: z.array(z.number().nullable()) });

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const leave = (): void => resolve(undefined);
    signal?.addEventListener('abort', leave);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', leave));
  });
}

export class TinkerSampler {
  weights: Weights;
  readonly #session: Session;
  readonly #contextLength: number;
  readonly #inTurn = createLimiter(MOST_IN_FLIGHT);
  readonly #inFlight = new Set<Promise<unknown>>();
  /** The API can neither cancel nor stream. An aborted sample runs on, and is handed to the request that repeats it. */
  readonly #abandoned = new Map<string, Promise<Sample>>();
  #changing: Promise<unknown> | undefined;

  constructor(session: Session, weights: Weights, contextLength: number) {
    this.#session = session;
    this.weights = weights;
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
    const body = { prompt: modelInputOf(request.tokens), sampling_params: { max_tokens: 1 }, prompt_logprobs: true };
    const { prompt_logprobs: all } = (await this.#ask(scoredSchema, body)).result;
    // Tinker has a null for the first token, and SkyRL leaves it out.
    return scoresAt(
      request,
      all.slice(all.length - request.tokens.length + 1).map((value) => value ?? Number.NaN),
    );
  }

  /**
   * Runs `change` with nothing sampling. SkyRL's JAX backend samples and trains on one adapter, and a late request for
   * the old weights would load them over the new.
   */
  async replace<T extends { weights: Weights }>(change: () => Promise<T>): Promise<T> {
    const changed = Promise.allSettled(this.#inFlight).then(async () => {
      const result = await change();
      this.weights = result.weights;
      this.#changing = undefined;
      return result;
    });
    // After a failure it stays, since no one knows what the server's weights are.
    this.#changing = changed;
    return changed;
  }

  #ask<T>(schema: z.ZodType<T>, body: object): Promise<{ result: T; version: number }> {
    return this.#inTurn(async () => {
      while (this.#changing) await this.#changing;
      const { source, version } = this.weights;
      const work = this.#session.compute(schema, 'asample', { ...source, ...body, num_samples: 1 });
      this.#inFlight.add(work);
      return { result: await work.finally(() => this.#inFlight.delete(work)), version };
    });
  }
}
