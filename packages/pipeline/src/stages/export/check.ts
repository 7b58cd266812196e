/** The last check before an export: what RL or distillation made must not be worse than what they started from. */

import { type Effort, mean, type Observation, onDemand, type Task } from '@temperkit/core';
import { idsIn, type Origin, type RunContext, resultOf, type Stage, type StageResult } from '@temperkit/trainer';
import type { RecipeDomain } from '../../domains/domain.ts';
import { differenceOf, observationsOf } from '../shared/observations.ts';
import type { Inputs } from '../shared/stage.ts';
import { storeOf, validate } from '../shared/validation.ts';

export interface Trial {
  domain: RecipeDomain;
  tasks: Task[];
  /** What the candidate is asked for. */
  effort: Effort | null;
}

/** Greedy rewards on the validation tasks of all the trials together. */
async function observe(inputs: Inputs, run: RunContext, result: StageResult, trials: readonly Trial[]) {
  const sampler = onDemand(run.runtime, result.model);
  const all = new Map<Task, Observation>();
  try {
    for (const { domain, tasks, effort } of trials) {
      const store = domain.validation && storeOf(inputs, run, result, 'evals', domain, domain.validation);
      const job = { domain, tasks, effort, sampler, store, label: `${domain.name} ${result.name}` };
      for (const [task, { cluster, value }] of observationsOf(domain, tasks, await validate(inputs, run, job, 0))) {
        all.set(task, { cluster: `${domain.name} ${cluster}`, value });
      }
    }
    return all;
  } finally {
    await sampler.close();
  }
}

/**
 * A stage that compares `candidate` with `start`, and the model to go on with once it has run. The start wins only if the
 * whole 95% interval of the difference is below zero, so that chance alone rarely discards an effort dial.
 */
export function checkStage(
  inputs: Inputs,
  { candidate, start }: { candidate: Origin; start: string | null },
  trials: readonly Trial[],
): { stage: Stage; chosen: Origin } {
  let chosen: string | null = null;
  const stage: Stage = {
    id: 'export-check',
    kind: 'check',
    needs: [],
    async run(run) {
      const [own, first] = [resultOf(run, candidate), resultOf(run, start)];
      const unprompted = trials.map((trial) => ({ ...trial, effort: null }));
      const before = await observe(inputs, run, first, unprompted);
      chosen = own.id;
      // An expert has been validated already, and most have lost nothing.
      const validated = own.record?.selection?.best.greedyScore ?? Number.NEGATIVE_INFINITY;
      if (validated >= mean([...before.values()].map(({ value }) => value))) return undefined;
      const after = await observe(inputs, run, own, trials);
      const { mean: difference, ci95 } = differenceOf(after, before, inputs.recipe.seed);
      if (!(ci95[1] < 0)) return undefined;
      chosen = first.id;
      const message =
        `On validation ${own.name} scores ${(-difference).toFixed(3)} below ${first.name}, which it started from, so ${first.name} is the final model. ` +
        `To have it all the same, export the run with --checkpoint ${own.name}.`;
      run.emit({ type: 'warning', message });
      return undefined;
    },
  };
  return { stage, chosen: { among: [...idsIn(candidate), ...idsIn(start)], choose: () => chosen } };
}
