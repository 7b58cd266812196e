/** Group RL with a heavy tail, at λ = 0.75 against λ = 1. Both sides train the same tasks to the last. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  at,
  createRandom,
  deriveSeed,
  type Model,
  type Progress,
  type Random,
  randomInt,
  randomNormal,
  type Span,
} from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { createRolloutPool, type Job } from '@temperkit/partial-rollouts';
import { groupAdvantages, policyRow } from '@temperkit/rl';
import type { BenchContext, Comparison, Result } from './comparison.ts';
import { SMALL } from './workloads.ts';

const [GROUPS, GROUP_SIZE] = [8, 8];
const [PROMPT_TOKENS, TURNS, RESULT_TOKENS, MOST_TURN_TOKENS] = [64, 3, 8, 512];
const TURN_TOKENS = { median: 24, sigma: 1 };
const TOOL_MS = { median: 50, sigma: 2 };

interface Side {
  lambda: number;
  tools: 'slow' | 'instant';
  cache?: 'recompute';
}

const INSTANT: Side[] = [
  { lambda: 1, tools: 'instant' },
  { lambda: 0.75, tools: 'instant' },
  { lambda: 0.75, tools: 'instant', cache: 'recompute' },
];

interface Attempt {
  span: Span;
  turn: number;
  /** How many tokens had been sampled when this turn began. */
  before: number;
}

const logNormal = (random: Random, { median, sigma }: typeof TOOL_MS) =>
  median * Math.exp(sigma * randomNormal(random));
const tokensOf = (random: Random, length: number) =>
  Array.from({ length }, () => randomInt(random, 0, SMALL.vocab_size - 1));

function append(span: Span, tokens: readonly number[], isSampled: boolean): void {
  span.tokens.push(...tokens);
  span.mask.push(...tokens.map(() => Number(isSampled)));
}

function begin(task: number): Attempt {
  const span = { tokens: [], mask: [], logprobs: [], versions: [] };
  append(span, tokensOf(createRandom(deriveSeed('prompt', task)), PROMPT_TOKENS), false);
  return { span, turn: 0, before: 0 };
}

/** Lengths and latencies follow from the attempt's name, so both sides meet the same. A tool cannot be aborted. */
async function play(
  model: Pick<Model, 'sample' | 'version'>,
  side: Side,
  job: Job<number, Attempt>,
): Promise<Progress<Attempt, Span>> {
  const { task, attempt, signal, state = begin(task) } = job;
  const { span } = state;
  while (!signal.aborted) {
    const seed = deriveSeed('turn', task, attempt, state.turn);
    const random = createRandom(seed);
    const length = Math.min(MOST_TURN_TOKENS, Math.ceil(logNormal(random, TURN_TOKENS)));
    const maxTokens = state.before + length - span.logprobs.length;
    const keepCacheSince = side.lambda < 1 && !side.cache ? (span.versions[0] ?? model.version) : undefined;
    const sample = await model.sample({ prompt: span.tokens, maxTokens, seed, signal, keepCacheSince });
    append(span, sample.tokens, true);
    span.logprobs.push(...sample.logprobs);
    span.versions.push(...sample.versions);
    if (sample.tokens.length < maxTokens) break;
    if (++state.turn === TURNS) return { done: true, result: span };
    state.before += length;
    const latency = logNormal(random, TOOL_MS);
    if (side.tools === 'slow') await sleep(latency);
    append(span, tokensOf(random, RESULT_TOKENS), false);
  }
  return { done: false, state };
}

function rowsOf(spans: readonly Span[]) {
  // The last token's id, which differs between attempts, so that every row has an advantage.
  const advantages = groupAdvantages(spans.map(({ tokens }) => (tokens.at(-1) ?? 0) / SMALL.vocab_size));
  const objective = { temperature: 1, ratioBounds: [0.5, 2], logRatioPenalty: 0.01 } as const;
  return spans.map((span, i) => policyRow(span, { ...objective, advantage: advantages[i] ?? 0 }));
}

async function train(model: Model, side: Side, tasks: number) {
  const { learner } = model;
  if (!learner) throw new Error('the model was not opened for training');
  const pool = createRolloutPool<number, Attempt, Span>({
    tasks: Array(tasks).keys(),
    groups: GROUPS,
    groupSize: GROUP_SIZE,
    lambda: side.lambda,
    graceMs: 0,
    run: (job) => play(model, side, job),
  });
  const start = performance.now();
  const totals = { tokens: 0, groups: 0, steps: 0, seconds: 0, learnSeconds: 0, steadyRate: 0 };
  for (let whole = await pool.next(); whole.length > 0; whole = await pool.next()) {
    const failure = whole.flatMap(({ failures }) => failures)[0];
    if (failure) throw new Error(`an attempt failed: ${failure.error}`);
    const sampled = performance.now();
    await learner.accumulate(whole.flatMap(({ results }) => rowsOf(results)));
    const { tokens, skipped } = await learner.step({ learningRate: 1e-5 });
    if (skipped) throw new Error(`a step was skipped (${skipped})`);
    const wasFull = totals.groups + GROUPS <= tasks;
    totals.tokens += tokens;
    totals.groups += whole.length;
    totals.steps++;
    totals.learnSeconds += (performance.now() - sampled) / 1000;
    totals.seconds = (performance.now() - start) / 1000;
    // Until tasks run out. After that the pool drains, which a long run does only once.
    if (wasFull) totals.steadyRate = totals.tokens / totals.seconds;
  }
  return { ...totals, rate: totals.tokens / totals.seconds };
}

async function compare({ scratch, threads, repeats }: BenchContext): Promise<Result[]> {
  const base = join(scratch, 'small');
  await writeRandomModel(base, SMALL, { seed: 0, dtype: 'bf16' });
  const runtime = createRuntime({ threads });
  // Latencies vary far more than lengths do, so they get twice the rounds.
  async function measure(side: Side, tasks = (side.tools === 'slow' ? 2 : 1) * repeats * GROUPS) {
    const model = await runtime.open({ base, train: 'full' });
    const totals = await train(model, side, tasks).finally(() => model.close());
    console.error(`partial-rollouts ${JSON.stringify(side)}: ${JSON.stringify(totals)}`);
    return totals;
  }
  type Totals = Awaited<ReturnType<typeof measure>>;
  function resultOf(name: string, ours: Totals, peer: Totals): Result {
    if (ours.tokens !== peer.tokens)
      throw new Error(`${name}: one side trained ${ours.tokens} tokens, and one ${peer.tokens}`);
    const rates = { ours: ours.rate, peer: peer.rate, ratio: ours.rate / peer.rate };
    return { name, ...rates, peerName: 'λ = 1', unit: 'trained tokens/s', details: { ours, peer } };
  }
  try {
    // A warm-up.
    await measure({ lambda: 1, tools: 'instant' }, GROUPS);
    // These sides differ by less than a machine drifts, so they take turns.
    const runs = INSTANT.map((): Totals[] => []);
    for (let round = 0; round < repeats; round++)
      for (const [index, side] of INSTANT.entries()) at(runs, index).push(await measure(side));
    const medians = runs.map((own) =>
      at(
        own.toSorted((a, b) => a.rate - b.rate),
        own.length >> 1,
      ),
    );
    return [
      resultOf('partial-rollouts-no-latency', at(medians, 1), at(medians, 0)),
      resultOf('partial-rollouts-no-latency-recompute', at(medians, 2), at(medians, 0)),
      resultOf(
        'partial-rollouts',
        await measure({ lambda: 0.75, tools: 'slow' }),
        await measure({ lambda: 1, tools: 'slow' }),
      ),
    ].sort((a, b) => a.name.localeCompare(b.name));
  } finally {
    await runtime.close();
  }
}

export const partialRollouts: Comparison = { name: 'partial-rollouts', run: compare };
