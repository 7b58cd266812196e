import { resolve } from 'node:path';
import { type Dispatcher, InputError } from '@temperkit/core';
import {
  type RunContext,
  type RunControl,
  type RunPlan,
  resultOf,
  runPlan,
  type Stage,
  type Warning,
} from '@temperkit/trainer';
import { diagnoseStage } from '../diagnoses/stage.ts';
import type { Recipe } from '../recipe/schema.ts';
import { EXPORT_FOLDER } from '../results/checkpoints.ts';
import type { RunEvent } from '../results/events.ts';
import type { DataReport, Summary } from '../results/summary.ts';
import { type ExpertStage, summarizeExperts } from '../stages/rl/stage.ts';
import { saveMigration } from '../stages/sft/migration.ts';
import { SFT_STAGE } from '../stages/sft/stage.ts';
import { startJudges } from '../stages/shared/judges.ts';
import { type Commits, saveCommits } from './datasets.ts';
import { runModelOf, writeDerivedBase } from './derived-base.ts';
import { deferring } from './inputs.ts';
import { mlflowOf } from './mlflow.ts';
import { projectHash, trainExpertsOnWorkers } from './remote-experts.ts';
import { type LoadedRecipe, loadToTrain, reportsOf, withSynthesizedRows } from './stages.ts';

export interface RunOptions extends Omit<RunControl<RunEvent>, 'mlflow'> {
  /** From `loadRecipe` or `parseRecipe`. */
  recipe: Recipe;
  /** Sends training's rollouts, and their grading, to workers. The caller closes it. */
  dispatcher?: Dispatcher;
  /** With a dispatcher: each expert is trained whole on a worker, and the domains side by side. */
  spreadExperts?: boolean;
}

/** Checks every input, trains the stages that are left, exports the final model and evaluates. */
export async function runRecipe(options: RunOptions): Promise<Summary> {
  const { recipe, runtime, out } = options;
  const starts = { 'model.base': [recipe.model.base], 'model.merge': recipe.model.merge?.map(({ model }) => model) };
  for (const [key, folders] of Object.entries(starts)) {
    if (!folders?.includes(resolve(out, EXPORT_FOLDER))) continue;
    throw new InputError(
      `${key} is the export of ${out}, which this run would replace. Name another folder for the run.`,
    );
  }
  const summary = deferring((defer) =>
    runPlan({ diagnose: diagnoseStage, ...options, mlflow: mlflowOf(recipe) }, async (context) =>
      planOf(await loadToTrain(recipe, { ...context, runtime, defer }), options),
    ),
  );
  // The stages add the rest.
  return summary as Promise<Summary>;
}

function planOf(given: LoadedRecipe & { commits: Commits }, { out, dispatcher, spreadExperts }: RunOptions): RunPlan {
  const { recipe, inputs, experts, sft } = given;
  const warn = (warnings: readonly Warning[]): void => {
    for (const warning of warnings) inputs.emit({ type: 'warning', ...warning });
  };
  let stopJudges: (() => Promise<void>) | undefined;
  return {
    model: runModelOf(inputs, out),
    recipe,
    stages: given.stages,
    writeBase: () => writeDerivedBase(inputs, out),
    close: async () => stopJudges?.(),
    async start(run, timeAs) {
      const { directory, state } = run.folder;
      await saveCommits(directory, given.commits);
      if (sft?.migration) await saveMigration(directory, sft.migration);
      await inputs.leftOut.save(directory);
      await inputs.cache.save();
      // They are worth reading before a model is paid to synthesize.
      warn(given.warnings);
      if (given.synthesize) timeAs(given.synthesize.id);
      const { stages, warnings } = state.stages[SFT_STAGE] ? given : await withSynthesizedRows(given, directory, true);
      warn(warnings.slice(given.warnings.length));

      inputs.workers = dispatcher && { dispatcher, hash: projectHash(stages) };
      stopJudges = startJudges(inputs, {
        directory,
        coldStart() {
          // A cold start that is trained again keeps its checkpoint's name, so it is known by how it was trained.
          const { model, record } = resultOf(run, inputs.coldStart);
          return { model, identity: [record?.settings, record?.steps] };
        },
      });
      const { workers } = inputs;
      const placed = stages.map((stage) =>
        workers && spreadExperts && stage === experts[0]
          ? { ...stage, run: (run: RunContext) => trainExpertsOnWorkers(run, workers, experts) }
          : stage,
      );
      return [...placed, summaryStage(experts, reportsOf(inputs, stages))];
    },
  };
}

const summaryStage = (experts: readonly ExpertStage[], reports: readonly DataReport[]): Stage => ({
  id: 'summary',
  kind: 'summary',
  needs: [],
  run: async ({ folder }): Promise<Pick<Summary, 'experts' | 'data'>> => ({
    experts: summarizeExperts(experts, folder.state.stages),
    data: reports.map(({ key, rows, overLong, skipped, heldOut, unused }) => {
      return { key, rows, overLong: overLong.length, skipped: skipped.length, heldOut, unused };
    }),
  }),
});
