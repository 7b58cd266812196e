/** The word-problem model with its draft head against the same model without, on problems that neither has seen. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { encodePrompt, loadChatFormat } from '@temperkit/chat';
import {
  at,
  createRandom,
  type DraftOptions,
  EFFORTS,
  type Model,
  type Runtime,
  type Sample,
  type SampleRequest,
  shuffled,
} from '@temperkit/core';
import { readTasks } from '@temperkit/data';
import { createRuntime } from '@temperkit/engine';
import { acceptanceByPosition, acceptanceLength } from '../draft/acceptance.ts';
import type { BenchContext, Comparison, Result } from './comparison.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const MODEL = join(ROOT, 'runs/word-problems-draft/model');
const TASKS = join(ROOT, 'examples/word-problems/data/test.jsonl');
const HOW_TO = `spec-decode is left out: it needs a trained model and its draft head. From the repository's root:
  npx tsx examples/word-problems/prepare.ts SVAMP.json   # see examples/word-problems/README.md for that file
  npm run -s temperkit -- run examples/word-problems/recipe.yaml --out runs/word-problems
  npm run -s temperkit -- run examples/word-problems/draft.yaml --out runs/word-problems-draft`;

const PROMPTS_A_REPEAT = 8;
const WARM_UP_PROMPTS = 2;
const BATCH = 16;
const DRAFT_VOCABULARY = 2048;
const FIXED_LENGTHS = [1, 3, 5, 7];

type Request = Omit<SampleRequest, 'temperature'>;

interface Side {
  model: Model;
  temperature: number;
  tokens: number;
  seconds: number;
  samples: Sample[];
}

const rateOf = ({ tokens, seconds }: Side): number => tokens / seconds;

async function heldOutRequests(count: number): Promise<Request[]> {
  const format = await loadChatFormat(MODEL);
  const tasks = shuffled((await readTasks(TASKS)).tasks, createRandom(0)).slice(0, count);
  return tasks.map(({ messages }, seed) => ({
    prompt: encodePrompt(format, messages, { effort: at(EFFORTS, seed % EFFORTS.length) }).tokens,
    stop: format.stopTokens,
    maxTokens: 160,
    seed,
  }));
}

/** An untrained head of the trained one's size, which knows only the rarest tokens. */
async function uselessDraft(runtime: Required<Runtime>, scratch: string): Promise<string> {
  const { vocabularySize } = await runtime.describe(MODEL);
  const vocabulary = [...new Array(vocabularySize).keys()].slice(-DRAFT_VOCABULARY);
  const model = await runtime.trainDraft({ base: MODEL, vocabulary });
  const directory = join(scratch, 'useless-draft');
  await model.learner?.save({ directory });
  await model.close();
  return directory;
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
async function race(sides: readonly Side[], requests: readonly Request[], batch: number): Promise<void> {
  for (let turn = 0; turn * batch < requests.length; turn++) {
    const own = requests.slice(turn * batch, (turn + 1) * batch);
    for (const index of sides.keys()) await time(at(sides, (turn + index) % sides.length), own);
  }
}

function resultOf(name: string, ours: Side, plain: Side, details?: unknown): Result {
  const [rate, peer] = [rateOf(ours), rateOf(plain)];
  return { name, ours: rate, peer, peerName: 'plain decoding', unit: 'tokens/s', ratio: rate / peer, details };
}

function requireSame(name: string, ours: Side, plain: Side): void {
  const textOf = ({ samples }: Side) => JSON.stringify(samples.map(({ tokens, logprobs }) => [tokens, logprobs]));
  if (textOf(ours) !== textOf(plain)) throw new Error(`${name}: the draft changed a token or a log-probability.`);
}

async function measure(runtime: Required<Runtime>, { scratch, repeats }: BenchContext): Promise<Result[]> {
  const all = await heldOutRequests(WARM_UP_PROMPTS + PROMPTS_A_REPEAT * repeats);
  const [warmUp, requests] = [all.slice(0, WARM_UP_PROMPTS), all.slice(WARM_UP_PROMPTS)];
  const sideOf = async (draft: DraftOptions | false, temperature = 0): Promise<Side> => {
    const model = await runtime.open({ base: MODEL, draft });
    return { model, temperature, tokens: 0, seconds: 0, samples: [] };
  };
  const directory = await uselessDraft(runtime, scratch);

  // The code is warmed up on a model of its own, so the timed ones pay for learning their draft length.
  console.error(`spec-decode: ${requests.length} prompts, one at a time`);
  await race([await sideOf(false), await sideOf({ rule: 'resample', length: 3 }, 1)], warmUp, 1);
  const [plain, greedy, useless] = [await sideOf(false), await sideOf({}), await sideOf({ directory })];
  const [plainSampled, matched] = [await sideOf(false, 1), await sideOf({}, 1)];
  const resampled = await sideOf({ rule: 'resample' }, 1);
  await race([plain, greedy, useless, plainSampled, matched, resampled], requests, 1);

  console.error(`spec-decode: ${BATCH} at a time, then the cost of a round and acceptance by position`);
  const [plainBatch, batch] = [await sideOf(false), await sideOf({})];
  await race([plainBatch, batch], requests, BATCH);
  // The useless draft emits one token a round.
  const [step, ...rounds] = [
    await sideOf(false),
    ...(await Promise.all(FIXED_LENGTHS.map((length) => sideOf({ directory, length })))),
  ];
  await race([step, ...rounds], requests.slice(0, 4), 1);
  const roundCosts = Object.fromEntries(FIXED_LENGTHS.map((k, i) => [k, rateOf(step) / rateOf(at(rounds, i))]));
  console.error(`spec-decode: a round's cost in plain steps, by draft length: ${JSON.stringify(roundCosts)}`);

  const results: Result[] = [];
  for (const [name, ours, peer, rule] of [
    ['spec-decode', greedy, plain, 'match'],
    ['spec-decode-sampled', matched, plainSampled, 'match'],
    ['spec-decode-resampled', resampled, plainSampled, 'resample'],
  ] as const) {
    if (rule === 'match') requireSame(name, ours, peer);
    const seven = await sideOf({ rule, length: 7 }, ours.temperature);
    await race([seven], requests, BATCH);
    const byPosition = acceptanceByPosition(seven.samples);
    console.error(`${name}: acceptance by position ${byPosition.map((share) => share.toFixed(2)).join(' ')}`);
    const details = { tokens: ours.tokens, byPosition, acceptanceLength: acceptanceLength(byPosition) };
    results.push(resultOf(name, ours, peer, details));
  }
  requireSame('spec-decode-useless', useless, plain);
  requireSame(`spec-decode-${BATCH}`, batch, plain);
  return [
    ...results,
    resultOf(`spec-decode-${BATCH}`, batch, plainBatch),
    resultOf('spec-decode-useless', useless, plain, { roundCosts, byPosition: acceptanceByPosition(useless.samples) }),
  ];
}

export const specDecode: Comparison = {
  name: 'spec-decode',
  async run(context) {
    if (![join(MODEL, 'draft'), TASKS].every(existsSync)) {
      console.error(HOW_TO);
      return [];
    }
    const runtime = createRuntime({ threads: context.threads });
    return measure(runtime, context).finally(() => runtime.close());
  },
};
