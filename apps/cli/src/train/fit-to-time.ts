import type { Runtime } from '@temperkit/core';
import { anySignal } from '@temperkit/core/node';
import { type Plan, type RunEvent, runRecipe, type Summary } from '@temperkit/pipeline';
import { DECAY_SHARE } from '@temperkit/trainer';
import type { Kind } from './contents.ts';
import { watchPace } from './deadline.ts';
import { STAGES } from './recipe.ts';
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

  const rowsIn = (key: string, most = Number.POSITIVE_INFINITY): number =>
    Math.min(most, plan.data.find((report) => report.key.endsWith(key))?.rows ?? 0);
  const closingSeconds = (validation: number): number => {
    // A plan can only guess how long the replies to problems are.
    const measured =
      (2 * validation * rowsIn('.test', recipe.eval.tasks)) / rowsIn('.validation', recipe.rl?.validationTasks);
    const evaluation = recipe.rl && measured > 0 ? measured : (plan.eval.seconds ?? 0);
    return startSeconds + validation + EXPORT_SECONDS_PER_PARAMETER * plan.model.parameters + evaluation;
  };
  const schedule = recipe[section]?.schedule;
  const canCut = schedule === 'wsd' || schedule === 'constant';
  const deadline = { end, now: process.uptime, decayShare: schedule === 'wsd' ? DECAY_SHARE : 0, closingSeconds };
  const paced = watchPace({ ...deadline, end: canCut ? end : Number.POSITIVE_INFINITY }, (steps) => {
    fewer = written.with({ [stepsKey]: steps });
    stopper.abort();
  });

  const signal = anySignal(run.signal, stopper.signal);
  const summary = await runRecipe({
    ...{ recipe, runtime, out, signal },
    onEvent(event) {
      if (event.type === 'start') [startSeconds, saving] = [process.uptime() - started, written.save(out)];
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
