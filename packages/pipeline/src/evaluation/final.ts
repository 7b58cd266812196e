import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing } from '@temperkit/core/node';
import type { Assumptions } from '../estimate/attempts.ts';
import { total, type Workload } from '../estimate/workload.ts';
import type { RunState, SavedRun } from '../folder/state.ts';
import type { Inputs } from '../inputs/inputs.ts';
import { studentEfforts } from '../recipe/efforts.ts';
import { MOPD_STAGE } from '../stages/distill.ts';
import { identityOf } from '../stages/settings.ts';
import { SFT_STAGE } from '../stages/sft.ts';
import { expertsOf, rankExperts } from '../stages/stages.ts';
import type { Summary } from '../summary.ts';
import type { RunContext } from '../training/stage.ts';
import { baselineOf, compareAll, namesOf, type Sitting, type Subject, scoreAll, sittingsOf } from './scoring.ts';

/** What a run evaluates, each with the stage that it comes from. */
function subjectsOf(inputs: Inputs, state: Pick<RunState, 'stages'>): (Subject & { stage: string | null })[] {
  const { recipe, domains } = inputs;
  const { samples, headlineSamples = samples } = recipe.eval;
  const plain = { domains, efforts: [null], prompted: false, samples };
  const subjects: ReturnType<typeof subjectsOf> = [];

  // Without SFT the base model is the cold start, which every comparison needs.
  if (!recipe.sft) subjects.push({ ...plain, model: 'base', stage: null, samples: headlineSamples });
  else {
    if (recipe.eval.base) subjects.push({ ...plain, model: 'base', stage: null });
    subjects.push({ ...plain, model: 'cold-start', stage: SFT_STAGE, samples: headlineSamples });
  }
  const experts = expertsOf(inputs);
  const ranks = rankExperts(experts, state);
  for (const [i, { id, domain, effort }] of experts.entries()) {
    const own = { domains: [domain], efforts: [effort], samples: ranks[i]?.chosen ? headlineSamples : samples };
    subjects.push({ ...plain, ...own, model: 'expert', stage: id });
  }
  const efforts = studentEfforts(recipe);
  const dial = efforts.length > 0 ? { efforts, prompted: true } : {};
  if (recipe.mopd) subjects.push({ ...plain, ...dial, model: 'student', stage: MOPD_STAGE });
  return subjects;
}

/** The evaluation that ends a run. Results that are stored under `evals/` are not sampled again. */
export async function evaluateRun(run: RunContext, inputs: Inputs): Promise<Pick<Summary, 'evals' | 'comparisons'>> {
  const { folder } = run;
  const { recipe } = inputs;
  const subjects = subjectsOf(inputs, folder.state).map((subject) => {
    const weights = folder.resultOf(subject.stage);
    const store = { directory: join(folder.directory, 'evals'), weights: identityOf(inputs, weights) };
    return { ...subject, checkpoint: folder.locate(weights), store };
  });
  const scored = await scoreAll(inputs, subjects, run);
  return {
    evals: scored.map(({ result }) => result),
    comparisons: compareAll(scored, baselineOf(recipe), recipe.seed),
  };
}

export const evalSittings = (inputs: Inputs): Sitting[] =>
  subjectsOf(inputs, { stages: {} }).flatMap((subject) => sittingsOf(inputs, subject));

/** What the final evaluation has yet to sample. */
export async function evalWorkload(
  inputs: Inputs,
  assumed: Assumptions,
  saved: SavedRun | undefined,
): Promise<Workload> {
  const stored = (saved && (await readdir(join(saved.directory, 'evals')).catch(ifMissing))) ?? [];
  const subjects = subjectsOf(inputs, { stages: saved?.stages ?? {} }).map((subject) => {
    const isSettled = subject.stage === null || saved?.stages[subject.stage]?.done;
    const isStored = (sitting: Sitting) =>
      stored.some((name) => name.startsWith(`${namesOf(subject, sitting).join('.')}.`));
    const left = sittingsOf(inputs, subject).filter((sitting) => !(isSettled && isStored(sitting)));
    const model = subject.stage === null && inputs.recipe.sft ? 'base' : undefined;
    const work = left.map(({ domain, set, tasks, samples }) =>
      assumed.attemptsIn(domain, model).sampling(set, { tasks: tasks.length, samples }),
    );
    return total([...work, { opens: Number(left.length > 0) }]);
  });
  return total(subjects);
}
