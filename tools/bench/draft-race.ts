/** Times decoding with a draft head against decoding without. */
import { type ChatFormat, encodePrompt } from '@temperkit/chat';
import {
  at,
  EFFORTS,
  type Model,
  type OpenOptions,
  type Runtime,
  type Sample,
  type SampleRequest,
  type Task,
} from '@temperkit/core';
import type { Result } from './comparison.ts';

export const PROMPTS_A_REPEAT = 8;
export const WARM_UP_PROMPTS = 2;

export type Request = Omit<SampleRequest, 'temperature'>;

/** The tasks take the efforts in turn. */
export const requestsFor = (format: ChatFormat, tasks: readonly Task[], maxTokens: number): Request[] =>
  tasks.map(({ messages }, seed) => ({
    prompt: encodePrompt(format, messages, { effort: at(EFFORTS, seed % EFFORTS.length) }).tokens,
    stop: format.stopTokens,
    maxTokens,
    seed,
  }));

export interface Side {
  model: Model;
  temperature: number;
  tokens: number;
  seconds: number;
  samples: Sample[];
}

export const rateOf = ({ tokens, seconds }: Side): number => tokens / seconds;

export async function openSide(runtime: Runtime, options: OpenOptions, temperature = 0): Promise<Side> {
  return { model: await runtime.open(options), temperature, tokens: 0, seconds: 0, samples: [] };
}

/** The clock starts once every request has its first token, which ends the prefill. */
async function time(side: Side, requests: readonly Request[]): Promise<void> {
  const waiting = new Set(requests);
  let start = 0;
  const samples = requests.map((request) =>
    side.model.sample({
      ...request,
      temperature: side.temperature,
      onToken() {
        if (waiting.size === 0) side.tokens++;
        else if (waiting.delete(request)) start = performance.now();
      },
    }),
  );
  side.samples.push(...(await Promise.all(samples)));
  side.seconds += (performance.now() - start) / 1000;
}

/** The sides take turns on each batch, and another goes first each time, so a slow spell falls on all alike. */
export async function race(sides: readonly Side[], requests: readonly Request[], batch: number): Promise<void> {
  for (let turn = 0; turn * batch < requests.length; turn++) {
    const own = requests.slice(turn * batch, (turn + 1) * batch);
    for (const index of sides.keys()) await time(at(sides, (turn + index) % sides.length), own);
  }
}

export function resultOf(name: string, ours: Side, plain: Side, details?: unknown): Result {
  const [rate, peer] = [rateOf(ours), rateOf(plain)];
  return { name, ours: rate, peer, peerName: 'plain decoding', unit: 'tokens/s', ratio: rate / peer, details };
}

export function requireSame(name: string, ours: Side, plain: Side): void {
  const textOf = ({ samples }: Side) => JSON.stringify(samples.map(({ tokens, logprobs }) => [tokens, logprobs]));
  if (textOf(ours) !== textOf(plain)) throw new Error(`${name}: the draft changed a token or a log-probability.`);
}
