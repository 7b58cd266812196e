/**
 * The reasoning example's model with its draft head against the same model without, on problems that neither has trained on.
 * Both are in int8, which is the fastest that it decodes without a loss of accuracy.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadChatFormat } from '@temperkit/chat';
import { createRandom, type DraftOptions, type Runtime, shuffled } from '@temperkit/core';
import { readTasks } from '@temperkit/data';
import { createRuntime } from '@temperkit/engine';
import { acceptanceByPosition, acceptanceLength } from '../draft/acceptance.ts';
import type { BenchContext, Comparison, Result } from './comparison.ts';
import {
  openSide,
  PROMPTS_A_REPEAT,
  type Request,
  race,
  requestsFor,
  requireSame,
  resultOf,
  WARM_UP_PROMPTS,
} from './draft-race.ts';
import { uselessDraft } from './useless-draft.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const MODEL = join(ROOT, 'runs/reasoning-draft/model');
const TASKS = join(ROOT, 'examples/reasoning/data/validation.jsonl');
const HOW_TO = `spec-decode has only its useless row: the others need a trained model and its draft head. From the repository's root:
  npm run -s example -- reasoning --out runs/reasoning
  npm run -s temperkit -- run examples/reasoning/draft.yaml --out runs/reasoning-draft`;

const BATCH = 16;

async function heldOutRequests(count: number): Promise<Request[]> {
  const format = await loadChatFormat(MODEL);
  const tasks = shuffled((await readTasks(TASKS)).tasks, createRandom(0)).slice(0, count);
  return requestsFor(format, tasks, 160);
}

async function measure(runtime: Required<Runtime>, { repeats }: BenchContext): Promise<Result[]> {
  const all = await heldOutRequests(WARM_UP_PROMPTS + PROMPTS_A_REPEAT * repeats);
  const [warmUp, requests] = [all.slice(0, WARM_UP_PROMPTS), all.slice(WARM_UP_PROMPTS)];
  const sideOf = (draft: DraftOptions | false, temperature = 0) =>
    openSide(runtime, { base: MODEL, quantize: 'int8', draft }, temperature);

  // The code is warmed up on a model of its own, so the timed ones pay for learning their draft length.
  console.error(`spec-decode: ${requests.length} prompts, one at a time`);
  await race([await sideOf(false), await sideOf({ rule: 'resample', length: 3 }, 1)], warmUp, 1);
  const [plain, greedy] = [await sideOf(false), await sideOf({})];
  const [plainSampled, matched] = [await sideOf(false, 1), await sideOf({}, 1)];
  const resampled = await sideOf({ rule: 'resample' }, 1);
  await race([plain, greedy, plainSampled, matched, resampled], requests, 1);

  console.error(`spec-decode: ${BATCH} at a time, then acceptance by position`);
  const [plainBatch, batch] = [await sideOf(false), await sideOf({})];
  await race([plainBatch, batch], requests, BATCH);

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
  requireSame(`spec-decode-${BATCH}`, batch, plain);
  return [...results, resultOf(`spec-decode-${BATCH}`, batch, plainBatch)];
}

export const specDecode: Comparison = {
  name: 'spec-decode',
  async run(context) {
    const isTrained = [join(MODEL, 'draft'), TASKS].every(existsSync);
    if (!isTrained) console.error(HOW_TO);
    const runtime = createRuntime({ threads: context.threads });
    try {
      return [...(isTrained ? await measure(runtime, context) : []), await uselessDraft(runtime, context)];
    } finally {
      await runtime.close();
    }
  },
};
