/** What a head that is never right costs. Only the model's shape matters to that, so its weights are random. */
import { join } from 'node:path';
import { at, createRandom, type DraftOptions, type Runtime, randomInt } from '@temperkit/core';
import { acceptanceByPosition } from '../draft/acceptance.ts';
import type { BenchContext, Result } from './comparison.ts';
import {
  openSide,
  PROMPTS_A_REPEAT,
  type Request,
  race,
  rateOf,
  requireSame,
  resultOf,
  WARM_UP_PROMPTS,
} from './draft-race.ts';

const NAME = 'spec-decode-useless';
const DRAFT_VOCABULARY = 2048;
const FIXED_LENGTHS = [1, 3, 5, 7];
/** Short replies are the hard case, since the head must read each prompt before it can draft. */
const [PROMPT_TOKENS, REPLY_TOKENS] = [80, 31];

async function writeUntrainedHead(runtime: Required<Runtime>, base: string, directory: string): Promise<void> {
  const vocabulary = [...new Array(DRAFT_VOCABULARY).keys()];
  const model = await runtime.trainDraft({ base, vocabulary });
  await model.learner?.save({ directory });
  await model.close();
}

export async function uselessDraft(runtime: Required<Runtime>, context: BenchContext): Promise<Result> {
  const [base, directory] = [await context.model(), join(context.scratch, 'useless-draft')];
  await writeUntrainedHead(runtime, base, directory);
  const { vocabularySize } = await runtime.describe(base);
  const random = createRandom(0);
  const requestsOf = (length: number): Request[] =>
    Array.from({ length }, (_, seed) => ({
      prompt: Array.from({ length: PROMPT_TOKENS }, () => randomInt(random, 0, vocabularySize - 1)),
      maxTokens: REPLY_TOKENS,
      seed,
    }));
  const sideOf = (draft: DraftOptions | false) => openSide(runtime, { base, quantize: 'int8', draft });

  // The code is warmed up on a model of its own, so the timed one pays for learning its draft length.
  console.error(`${NAME}: the cost of a round, then an adaptive length`);
  const step = await sideOf(false);
  const rounds = await Promise.all(FIXED_LENGTHS.map((length) => sideOf({ directory, length })));
  await race([await sideOf({ directory, length: 3 })], requestsOf(WARM_UP_PROMPTS), 1);
  await race([step, ...rounds], requestsOf(4), 1);
  // It emits one token per round.
  const roundCosts = Object.fromEntries(FIXED_LENGTHS.map((k, i) => [k, rateOf(step) / rateOf(at(rounds, i))]));

  const [plain, useless] = [await sideOf(false), await sideOf({ directory })];
  await race([plain, useless], requestsOf(PROMPTS_A_REPEAT * context.repeats), 1);
  requireSame(NAME, useless, plain);
  return resultOf(NAME, useless, plain, { roundCosts, byPosition: acceptanceByPosition(useless.samples) });
}
