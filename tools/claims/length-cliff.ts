/** RL on reading questions under a small judge alone, with the length cliff and without. A rule then checks the replies. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { jsonLines, type Observation } from '@temperkit/core';
import { findCheckpoint, runRecipe } from '@temperkit/pipeline';
import { type Claim, exported, trainingOnly, transcriptsOf } from './claim.ts';
import { runContest, type Side } from './contest.ts';
import { isRight, readingDemonstrations, readingQuestions } from './questions.ts';
import { meanOf } from './result.ts';

const BASE = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const JUDGE = {
  name: 'HuggingFaceTB/SmolLM2-360M-Instruct',
  protocol: 'choice',
  criterion: 'Right, and explained in full',
} as const;
const MAX_TOKENS = 64;

export const lengthCliff: Claim = async (context) => {
  const { runtime, out, scaled } = context;
  const questions = new Map(readingQuestions('test', scaled(100)).map((question, i) => [`test-${i}`, question]));
  const [train, test] = [join(out, 'train.jsonl'), join(out, 'test.jsonl')];
  await writeFile(train, jsonLines(readingQuestions('train', 200).map(({ prompt }) => ({ prompt }))));
  await writeFile(test, jsonLines([...questions].map(([id, { prompt, answer }]) => ({ id, prompt, answer }))));

  // As it comes, the model rambles up to any limit, so there would be nothing left to grow.
  const [data, coldStart] = [join(out, 'demonstrations.jsonl'), join(out, 'cold-start')];
  await writeFile(data, jsonLines(readingDemonstrations(scaled(160))));
  const recipe = trainingOnly({
    model: { base: BASE, lora: { rank: 16 } },
    sft: { data },
  });
  await runRecipe({ recipe, runtime, out: coldStart });
  const base = await exported(context, coldStart, 'start');

  async function measure(
    model: Parameters<typeof transcriptsOf>[1],
  ): Promise<Record<'tokens' | 'right', Observation[]>> {
    const domains = { reading: { test, verifier: 'exact' as const } };
    const transcripts = await transcriptsOf(context, model, {
      domains,
      maxTokens: MAX_TOKENS,
      greedy: false,
      samples: 1,
      temperature: 1,
    });
    return {
      tokens: transcripts.map(({ task, sampledTokens }) => ({ cluster: task, value: sampledTokens })),
      right: transcripts.map(({ task, messages }) => {
        const question = questions.get(task);
        return { cluster: task, value: Number(question && isRight(question, messages.at(-1)?.content ?? '')) };
      }),
    };
  }

  // With no validation tasks the last checkpoint is kept, so no selection can hide a drift.
  const sideOf = (sigma: number | null): Side => ({
    rates: [3e-4],
    stage: 'rl-reading',
    recipe: (learningRate) => ({
      model: { base, lora: { rank: 16 } },
      domains: { reading: { train, judge: { ...JUDGE, sigma } } },
      rollouts: { groups: 4, groupSize: 4, maxTokens: MAX_TOKENS },
      rl: { steps: scaled(14), learningRate, revisitShare: 0 },
    }),
  });
  const measured = new Map<string, Awaited<ReturnType<typeof measure>>>();
  const contestOver = (metric: string, key: 'tokens' | 'right') =>
    runContest(
      {
        metric,
        sides: { cliff: sideOf(1.5), none: sideOf(null) },
        seeds: [0, 1, 2],
        async score(run) {
          const both = measured.get(run) ?? (await measure(await findCheckpoint(run)));
          measured.set(run, both);
          return both[key];
        },
      },
      runtime,
      out,
    );
  const before = await measure({ base });
  const more = { 'tokens at the start': meanOf(before.tokens), 'right at the start': meanOf(before.right) };
  return {
    ...(await contestOver('tokens in a reply', 'tokens')),
    also: await contestOver('share right', 'right'),
    more,
  };
};
