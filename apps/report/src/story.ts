/** A stage's training and validation in a few sentences, with the reason why its checkpoint was kept. */
import { mean } from '@temperkit/core';
import type { Curve, Point } from '@temperkit/pipeline';

const TRAINED = { reverseKl: 'distance from the teachers', reward: 'reward', loss: 'loss' };

const fixed = (value = Number.NaN): string => value.toFixed(2);

const percent = (share = 0): string => `${Math.round(100 * share)}%`;

function training({ steps }: Curve): string | undefined {
  const [metric, name] = Object.entries(TRAINED).find(([metric]) => steps.some((point) => metric in point)) ?? [];
  const values = steps.flatMap((point) => point[metric ?? ''] ?? []);
  if (values.length < 2) return undefined;
  const width = Math.ceil(values.length / 10);
  // A loss falls most in its first steps.
  const first = mean(values.slice(0, metric === 'reward' ? width : 1));
  return `In training, the ${name} went from ${fixed(first)} to ${fixed(mean(values.slice(-width)))}.`;
}

/** RL keeps the checkpoint with the best sum of score and budgeted reward, among those whose greedy score has held. */
function passedOver(validations: readonly Point[], kept: Point): string | undefined {
  const best = validations.reduce((best, each) => ((each.score ?? 0) > (best.score ?? 0) ? each : best), kept);
  if (best === kept) return undefined;
  const merit = ({ score = 0, budgetedReward = 0 }: Point): number => score + budgetedReward;
  const reason =
    merit(best) < merit(kept)
      ? 'more of its attempts were over budget'
      : (best.greedyScore ?? 1) < (validations[0]?.greedyScore ?? 0) &&
        `decoded greedily it had fallen to ${fixed(best.greedyScore)}`;
  return `Step ${best.step} scored ${fixed(best.score)}, but ${reason || 'was not chosen'}.`;
}

function validation(id: string, { validations, kept: step }: Curve): (string | undefined)[] {
  const [start, kept, last] = [validations[0], validations.find((each) => each.step === step), validations.at(-1)];
  if (!start) return [['sft', 'dpo'].includes(id) ? `For a validation loss, set ${id}.validation.` : undefined];
  const metric = ['score', 'loss'].find((name) => name in start);
  if (!metric || !kept || !last) return [];
  const course =
    kept === start
      ? `The validation ${metric} began at ${fixed(start[metric])}, and the start is kept.`
      : `The validation ${metric} went from ${fixed(start[metric])} to ${fixed(kept[metric])} at step ${kept.step}, which is kept.`;
  const other = metric === 'score' ? passedOver(validations, kept) : undefined;
  const isNews = last !== kept && !other?.startsWith(`Step ${last.step} `);
  return [course, other, isNews ? `At step ${last.step} it was ${fixed(last[metric])}.` : undefined];
}

/** Why the curves of the budget differ between training and validation. */
function budget({ steps, validations }: Curve): string | undefined {
  const multiplier = steps.at(-1)?.multiplier;
  const [first, ...later] = validations.flatMap(({ correctOverBudgetShare }) => correctOverBudgetShare ?? []);
  if (multiplier === undefined || first === undefined || later.length === 0) return undefined;
  return (
    `Training eases into the budget, and has reached a multiplier of ${fixed(multiplier)}. Validation holds to the target ` +
    `throughout: ${percent(first)} of its correct attempts were over it at first, and ${percent(later.at(-1))} at last.`
  );
}

export const storyOf = (id: string, curve: Curve): string =>
  [training(curve), ...validation(id, curve), budget(curve)].filter(Boolean).join(' ');
