import { InputError, type Runtime } from '@temperkit/core';
import { anySignal } from '@temperkit/core/node';
import { type Plan, type RunEvent, runRecipe, type Summary } from '@temperkit/pipeline';
import { DECAY_SHARE } from '@temperkit/trainer';
import type { Kind } from './contents.ts';
import { watchPace } from './deadline.ts';
import { STAGES } from './recipe.ts';
import { evaluationFor } from './sizing.ts';
import type { WrittenRecipe } from './written-recipe.ts';

export interface TimedRun {
  kind: Kind;
  runtime: Runtime;
  out: string;
  signal: AbortSignal;
  onEvent(event: RunEvent): void;
  plan: Plan;
  /** When the run should have ended, in the seconds of `process.uptime`. */
  end: number;
}

/** Merging the adapters, writing the export and opening it again. */
const EXPORT_SECONDS_PER_PARAMETER = 1e-7;

/** Runs the recipe, with fewer steps if the time asks for it, and keeps it in the run's folder. */
export async function runInTime(written: WrittenRecipe, run: TimedRun): Promise<Summary> {
  const { kind, runtime, out, onEvent, plan, end } = run;
  const { recipe } = written;
  const { section, stepsKey } = STAGES[kind];
  const [started, stopper] = [process.uptime(), new AbortController()];
  let [startSeconds, saving] = [0, Promise.resolve()];
  const shown = new Set<string>();
  let fewer: WrittenRecipe | undefined;

  const schedule = recipe[section]?.schedule;
  if (Number.isFinite(end) && schedule !== 'wsd' && schedule !== 'constant') {
    throw new InputError(
      `--minutes cannot cut a ${schedule} schedule short. Set ${section}.schedule to wsd or constant.`,
    );
  }
  const closingSeconds = (validation: number): number =>
    startSeconds +
    validation +
    EXPORT_SECONDS_PER_PARAMETER * plan.model.parameters +
    evaluationFor(recipe, plan, { end, validation }).seconds;
  const decayShare = schedule === 'wsd' ? DECAY_SHARE : 0;
  const paced = watchPace({ end, now: process.uptime, decayShare, closingSeconds }, (steps, validation) => {
    fewer = written.with({ [stepsKey]: steps, 'eval.tasks': evaluationFor(recipe, plan, { end, validation }).tasks });
    stopper.abort();
  });

  const signal = anySignal(run.signal, stopper.signal);
  const summary = await runRecipe({
    ...{ recipe, runtime, out, signal },
    onEvent(event) {
      if (event.type === 'start') {
        startSeconds = process.uptime() - started;
        saving = written.save(out).catch((error: unknown) => stopper.abort(error));
      }
      if (event.type === 'warning') shown.add(JSON.stringify(event));
      onEvent(paced(event));
    },
  })
    .catch((error: unknown) => {
      if (!fewer || run.signal.aborted || error !== stopper.signal.reason) throw error;
      return fewer;
    })
    .finally(() => saving);
  if (!('recipe' in summary)) return summary;
  const isNews = (event: RunEvent): boolean => event.type !== 'start' && !shown.has(JSON.stringify(event));
  return runInTime(summary, {
    ...run,
    end: Number.POSITIVE_INFINITY,
    onEvent: (event) => isNews(event) && onEvent(event),
  });
}
