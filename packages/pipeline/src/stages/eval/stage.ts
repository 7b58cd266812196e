/** The evaluation that ends a run. Results that are stored under `evals/` are not sampled again. */

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn } from '@temperkit/core/node';
import { type RunState, resultOf, type SavedRun, type Stage } from '@temperkit/trainer';
import { diagnoseStudent } from '../../diagnoses/student.ts';
import { judgeUsageOf } from '../../judge/domain-judge.ts';
import { EXPORT_FOLDER } from '../../results/checkpoints.ts';
import { isOfCheckpoint } from '../../results/gains.ts';
import { writeReplies } from '../../results/replies.ts';
import type { Summary } from '../../results/summary.ts';
import type { Assumptions } from '../shared/assumptions.ts';
import { type Inputs, identityOf, type RecipeStage } from '../shared/stage.ts';
import { total, type Workload } from '../shared/workload.ts';
import { evaluatedReplies, previewReplies } from './replies.ts';
import type { EvalSettings } from './schema.ts';
import { baselineOf, compareAll, namesOf, type ResultRow, resultRowsOf, scoreAll } from './scoring.ts';

export interface EvalStage extends Stage {
  /** Every row of its results. */
  rows(): ResultRow[];
  /** What it has yet to sample. */
  workload(assumed: Assumptions, saved: SavedRun | undefined): Promise<Workload>;
}

/** A merged export is in f32, and so several times the size of the model that was trained. */
async function canOpen({ recipe, runtime, emit }: Inputs, base: string): Promise<boolean> {
  if (!existsSync(base)) return false;
  const estimate = await runtime.estimateMemory?.({ base, batchTokens: 256, cachedTokens: 256 });
  if (!estimate || estimate.memoryBytes <= (recipe.runtime.memory ?? estimate.availableBytes ?? Infinity)) return true;
  const message =
    'The export does not fit in the memory of this run, so the final scores are of the checkpoint that it was made from.';
  emit({ type: 'warning', message });
  return false;
}

/** It scores the base, and the result of each stage that asks for it. */
export function evalStage(
  inputs: Inputs,
  settings: EvalSettings,
  stages: readonly RecipeStage[],
  exportRounds: boolean,
): EvalStage {
  const { samples, headlineSamples = samples } = settings;
  const { coldStart, recipe, domains } = inputs;
  // Without SFT the base model is the cold start, which every comparison needs.
  const base = settings.base || !coldStart ? [{ stage: null, model: 'base', isHeadline: () => !coldStart }] : [];
  const trained = stages.flatMap(({ id, evaluated }) => (evaluated ? [{ ...evaluated, stage: id }] : []));
  // If nothing follows the experts, the final model is the first domain's best.
  const finalExpertIn = (records: RunState['stages']) =>
    trained.at(-1)?.model === 'expert' && trained.find((each) => each.model === 'expert' && each.isHeadline?.(records));
  const subjectsIn = (records: RunState['stages']) =>
    [...base, ...trained]
      .filter((subject) => settings.experts || subject.model !== 'expert' || subject === finalExpertIn(records))
      .map((subject) => ({ ...subject, samples: subject.isHeadline?.(records) ? headlineSamples : samples }));

  return {
    id: 'eval',
    kind: 'eval',
    // A redo of a stage forgets that stage's scores, and keeps the others.
    needs: [],
    forget: (directory) => rm(join(directory, 'evals'), { recursive: true, force: true }),
    rows: () => subjectsIn({}).flatMap((subject) => resultRowsOf(inputs, settings, subject)),

    async run(run): Promise<Pick<Summary, 'evals' | 'comparisons' | 'overBase' | 'judges'>> {
      const { directory, state } = run.folder;
      const isExported = exportRounds && state.exported && (await canOpen(inputs, join(directory, EXPORT_FOLDER)));
      const subjects = subjectsIn(state.stages).map((subject) => {
        const { name, weights, model } = resultOf(run, subject.stage);
        const isFinal = name === state.final;
        // Merging adapters or changing the type rounds the weights, and the final score is of what is shipped.
        const asExported = isFinal && isExported;
        const identity = identityOf(inputs, asExported ? state.exported : weights);
        const open = asExported ? { base: join(directory, EXPORT_FOLDER), draft: false as const } : model;
        return { ...subject, isFinal, open, store: { directory: join(directory, 'evals'), weights: identity } };
      });
      const scored = await scoreAll(inputs, settings, subjects);
      const judges = (await Promise.all(domains.map((domain) => judgeUsageOf(domain, run.signal)))).flat();
      const [evals, final] = [scored.map(({ result }) => result), state.final ?? 'base'];
      for (const diagnosis of diagnoseStudent(evals)) run.emit({ type: 'warning', ...diagnosis });

      const previews = domains.length === 0 && stages.findLast((stage) => stage.previews)?.previews;
      const previewed = subjects.filter(({ model, isFinal }) => isFinal || model === 'base' || model === 'cold-start');
      const replies = previews
        ? previewReplies(inputs, directory, previewed, previews)
        : evaluatedReplies(scored, final);
      await writeReplies(directory, await replies);
      const ends = scored.filter(({ result }) => result.model === 'base' || isOfCheckpoint(result, final));
      return {
        evals,
        comparisons: compareAll(scored, baselineOf(inputs), recipe.seed),
        overBase: compareAll(ends, 'base', recipe.seed),
        ...(judges.length > 0 && { judges }),
      };
    },

    async workload(assumed, saved) {
      const stored = saved ? await namesIn(join(saved.directory, 'evals')) : [];
      const subjects = subjectsIn(saved?.stages ?? {}).map((subject) => {
        const isSettled = subject.stage === null || saved?.stages[subject.stage]?.done;
        const isStored = (row: ResultRow) =>
          stored.some((name) => name.startsWith(`${namesOf(subject, row).join('.')}.`));
        const left = resultRowsOf(inputs, settings, subject).filter((row) => !(isSettled && isStored(row)));
        const model = subject.stage === null && coldStart ? 'base' : undefined;
        const work = left.map(({ domain, set, tasks, samples }) =>
          assumed.attemptsIn(domain, model, settings.maxTokens).sampling(set, { tasks: tasks.length, samples }),
        );
        return total([...work, { opens: Number(left.length > 0) }]);
      });
      return total(subjects);
    },
  };
}
