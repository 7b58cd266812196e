/**
 * The reasoner's cold start learns the export's three efforts. After one short warm-up, each side goes on for the same
 * time: by MOPD, by the teacher's top tokens on the student's samples, or by SFT on more of the teacher's trajectories.
 */
import { join } from 'node:path';
import type { Observation } from '@temperkit/core';
import { findCheckpoint, type RecipeInput, runRecipe } from '@temperkit/pipeline';
import { type Claim, exampleRun, exported, trainingOnly, transcriptsOf } from './claim.ts';
import { type HeldOut, runContest } from './contest.ts';
import { meanOf, stored } from './result.ts';

const TASKS = { validation: 60, test: 120 };
/** A reply counts if it is right, and at most this much longer than the teacher's at that effort. */
const BUDGET = 1.5;
/** Seeds decide which tasks are drawn, so the warm-up has one of its own. */
const WARM_UP_SEED = 100;

export const mopd: Claim = async (context) => {
  const { runtime, out, scaled } = context;
  const { run, domain } = await exampleRun(context, 'reasoning');
  const [teacher, coldStart] = [
    await exported(context, run, 'teacher'),
    await exported(context, run, 'cold-start', 'cold-start'),
  ];
  const maxTokens = scaled(200);

  const recipeFrom = (base: string, settings: RecipeInput['mopd']): RecipeInput => ({
    model: { base, lora: { rank: 32 } },
    domains: { reasoning: domain },
    rollouts: { maxTokens },
    mopd: { teachers: { reasoning: teacher }, groupSize: 1, schedule: 'linear', validationTasks: 1, ...settings },
  });
  // A recipe cannot end at its warm-up, so one step of MOPD follows, which is neither timed nor scored.
  const imitating = (base: string, trajectories: number, steps: number, learningRate?: number) =>
    recipeFrom(base, {
      steps: 1,
      groups: 1,
      sft: { trajectories: scaled(trajectories), steps: scaled(steps), learningRate },
    });

  const warmUp = trainingOnly({
    ...imitating(coldStart, 16, 16),
    seed: WARM_UP_SEED,
  });
  await runRecipe({ recipe: warmUp, runtime, out: join(out, 'warm-up') });
  const start = await exported(context, join(out, 'warm-up'), 'start', 'primed-student');

  const attemptsOf = (model: Parameters<typeof transcriptsOf>[1], split: HeldOut) =>
    transcriptsOf(context, model, {
      ...{ domains: { reasoning: domain }, split, maxTokens },
      ...{ tasks: scaled(TASKS[split]), efforts: ['max', 'low'] },
    });
  async function score(model: Parameters<typeof transcriptsOf>[1], split: HeldOut): Promise<Observation[]> {
    const lengths = await stored(join(out, `teacher.${split}.json`), async () =>
      (await attemptsOf({ base: teacher }, split)).map(({ task, effort, sampledTokens }) => ({
        cluster: `${task} ${effort}`,
        value: sampledTokens,
      })),
    );
    return (await attemptsOf(model, split)).map(({ task, effort, reward, sampledTokens }) => {
      const length = lengths.find(({ cluster }) => cluster === `${task} ${effort}`)?.value ?? 0;
      return { cluster: task, value: Number(reward === 1 && sampledTokens <= BUDGET * length) };
    });
  }

  const onPolicy = (topK?: number) => ({
    rates: [1e-4, 3e-4],
    stage: 'mopd',
    recipe: (learningRate: number) =>
      recipeFrom(start, { sft: { steps: 0 }, steps: scaled(8), groups: 10, learningRate, topK }),
  });
  const result = await runContest(
    {
      metric: 'share right within budget',
      sides: {
        mopd: onPolicy(),
        'top-k': onPolicy(8),
        sft: { rates: [1.7e-4, 5e-4], stage: 'mopd-sft', recipe: (rate) => imitating(start, 27, 27, rate) },
      },
      seeds: [0, 1, 2],
      score: async (run, split, side) =>
        score(await findCheckpoint(run, side === 'sft' ? 'primed-student' : 'student'), split),
    },
    runtime,
    out,
  );
  const before = await stored(join(out, 'start.test.json'), () => score({ base: start }, 'test'));
  return { ...result, more: { 'the start': meanOf(before) } };
};
