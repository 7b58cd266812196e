/** Sampling and scoring by token ids, on vLLM's completions API. */
import { at, createLimiter, type Model, type Sample, type SampleRequest, TemperkitError } from '@temperkit/core';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Response } from 'undici';
import { z } from 'zod';
import {
  nothingSampled,
  requireText,
  requireUnitTemperature,
  samplingOf,
  scoresAt,
  stopReasonOf,
} from '../requests.ts';
import type { Server } from '../server.ts';

const PATH = '/v1/completions';
const MOST_IN_FLIGHT = 256;
/** Whatever is left out would come from the model's generation_config.json, and its end token would stop a sample. */
const UNBIASED = { min_p: 0, repetition_penalty: 1, ignore_eos: true };

const chunkSchema = z.object({
  error: z.object({ message: z.string() }).optional(),
  choices: z
    .array(
      z.object({
        token_ids: z.array(z.int(), 'expected token ids, which vLLM gives from 0.10.2 on'),
        logprobs: z.object({ token_logprobs: z.array(z.number()) }).nullable(),
        finish_reason: z.string().nullish(),
      }),
    )
    .default([]),
});
const scoredSchema = z.object({
  choices: z.tuple([
    z.object({ prompt_logprobs: z.array(z.record(z.string(), z.object({ logprob: z.number() })).nullable()) }),
  ]),
});

export function vllmModel(server: Server, model: string, contextLength: number): Model {
  const inTurn = createLimiter(MOST_IN_FLIGHT);

  /** Adds to `sample` as tokens come. Returns whether the server said that it had ended. */
  async function read({ body }: Response, sample: Sample, { onToken }: SampleRequest): Promise<boolean> {
    const before = sample.tokens.length;
    const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    try {
      for await (const { data } of events ?? []) {
        if (data === '[DONE]') break;
        const { error, choices } = server.parse(chunkSchema, PATH, data);
        if (error) throw new TemperkitError(`${server.name} failed while sampling: ${error.message}`);
        for (const { token_ids: tokens, logprobs, finish_reason: reason } of choices) {
          for (const [i, token] of tokens.entries()) {
            sample.tokens.push(token);
            sample.logprobs.push(at(logprobs?.token_logprobs ?? [], i));
            sample.versions.push(0);
            onToken?.(token);
          }
          if (reason === 'stop' || reason === 'length') return true;
        }
      }
      throw new Error('the stream ended early');
    } catch (error) {
      // With tokens in hand, the same request would sample them again. A new one goes on from them.
      if (sample.tokens.length === before || TemperkitError.is(error)) throw error;
      return false;
    }
  }

  async function sampleInto(sample: Sample, request: SampleRequest): Promise<void> {
    const { stop = [], signal } = request;
    for (let isEnded = false; !isEnded && stopReasonOf(request, sample.tokens) !== 'stop'; ) {
      const prompt = [...Array.from(request.prompt), ...sample.tokens];
      const sampling = samplingOf(
        { ...request, prompt, maxTokens: request.maxTokens - sample.tokens.length },
        contextLength,
      );
      if (sampling.max_tokens <= 0) return;
      const wanted = { stream: true, logprobs: 0, return_token_ids: true, stop_token_ids: stop };
      const body = { model, prompt, ...sampling, top_k: sampling.top_k ?? -1, ...UNBIASED, ...wanted };
      isEnded = (await server.call(PATH, { body, signal }, (response) => read(response, sample, request))).value;
    }
  }

  return {
    version: 0,
    async sample(request) {
      const sample = nothingSampled('aborted');
      try {
        await inTurn(() => sampleInto(sample, request), request.signal);
        return { ...sample, stopReason: stopReasonOf(request, sample.tokens) };
      } catch (error) {
        if (request.signal?.aborted) return sample;
        throw error;
      }
    },
    async score(request) {
      requireUnitTemperature(request.temperature);
      requireText(request);
      const prompt = Array.from(request.tokens);
      const body = { model, prompt, max_tokens: 1, prompt_logprobs: 0 };
      const [{ prompt_logprobs: all }] = (await inTurn(() => server.json(scoredSchema, PATH, { body }))).choices;
      const scores = prompt.slice(1).map((token, i) => {
        const found = all[i + 1]?.[token];
        if (!found) throw new TemperkitError(`${server.name} gave no log-probability for position ${i + 1}.`);
        return found.logprob;
      });
      return scoresAt(request, scores);
    },
    close: async () => {},
  };
}
