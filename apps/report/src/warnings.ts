/** What went wrong in training, in plain words. Every rule looks at several steps, since one step is mostly noise. */
import { meanOf } from './means.ts';
import type { Point, Score, Stage, Warning } from './report.ts';

/** A score that ends below this share of an earlier one has collapsed, if the earlier one was worth having. */
const COLLAPSE_SHARE = 0.5;
const LEAST_SCORE = 0.1;
const FLAT_SHARE = 0.8;
const FLAT_STEPS = { fewest: 3, most: 10 };
const GROWTH = 1.5;
/** Or a reply that grows from one token to two would count. */
const LEAST_GROWTH_TOKENS = 4;
const FEWEST_STEPS_FOR_A_TREND = 8;

const percent = (share: number): string => `${Math.round(100 * share)}%`;
const fixed = (value: number): string => value.toFixed(2);
const hasCollapsed = (before: number, after: number): boolean =>
  before >= LEAST_SCORE && after < COLLAPSE_SHARE * before;

function quartersOf(steps: readonly Point[]): Point[][] {
  if (steps.length < FEWEST_STEPS_FOR_A_TREND) return [];
  const edge = (quarter: number): number => Math.round((quarter * steps.length) / 4);
  return [0, 1, 2, 3].map((quarter) => steps.slice(edge(quarter), edge(quarter + 1)));
}

function collapse({ steps, validations, kept }: Stage): string | undefined {
  const isValidated = validations.length > 1;
  const scores = isValidated
    ? validations.map(({ score = Number.NaN }) => score)
    : quartersOf(steps).map((quarter) => meanOf(quarter, 'reward'));
  const [last = Number.NaN, peak] = [scores.at(-1), Math.max(...scores)];
  if (!hasCollapsed(peak, last)) return undefined;
  const isRescued =
    kept !== undefined && !hasCollapsed(peak, validations.find(({ step }) => step === kept)?.score ?? 0);
  const hasBudget = steps.some(({ multiplier }) => multiplier !== undefined);
  return [
    `The ${isValidated ? 'validation score' : 'reward'} collapsed, from ${fixed(peak)} to ${fixed(last)}.`,
    isRescued ? `The run keeps the sound checkpoint of step ${kept}.` : 'What follows builds on the damaged weights.',
    hasBudget
      ? 'A short wrong reply beats one that is over its budget, so try more annealSteps or a higher multiplier.'
      : 'Try a lower learningRate.',
  ].join(' ');
}

function causeOfFlatGroups(steps: readonly Point[]): string {
  if (meanOf(steps, 'ungradedShare') >= 0.5) return 'Most attempts could not be graded: check the grader.';
  if (meanOf(steps, 'overBudgetGroupShare') >= 0.5) return 'Whole groups are over their budget: raise the multiplier.';
  if (meanOf(steps, 'reward') >= 0.9)
    return 'The model solves nearly all of these tasks: use harder ones, or fewer steps.';
  if (meanOf(steps, 'truncatedShare') >= 0.5) return 'Most attempts are cut off: raise rollouts.maxTokens.';
  if (meanOf(steps, 'reward') <= 0.1) return 'The model solves hardly any: use easier tasks, or more SFT.';
  return 'Each task always ends the same way: try a higher temperature, or larger groups.';
}

function noSignal({ steps }: Stage): string | undefined {
  const recent = steps.slice(-FLAT_STEPS.most);
  const share = meanOf(recent, 'flatGroupShare');
  if (recent.length < FLAT_STEPS.fewest || !(share >= FLAT_SHARE)) return undefined;
  return (
    `In the last ${recent.length} steps, ${percent(share)} of the groups gave every attempt the same reward, ` +
    `and such a group teaches nothing. ${causeOfFlatGroups(recent)}`
  );
}

function growingLength({ steps }: Stage): string | undefined {
  const [first = [], , , last = []] = quartersOf(steps);
  const [before, after] = [meanOf(first, 'tokens'), meanOf(last, 'tokens')];
  if (!(after >= Math.max(GROWTH * before, before + LEAST_GROWTH_TOKENS))) return undefined;
  const cutOff = meanOf(last, 'truncatedShare');
  return (
    `Attempts grew from ${before.toFixed(0)} to ${after.toFixed(0)} tokens, while the reward went from ` +
    `${fixed(meanOf(first, 'reward'))} to ${fixed(meanOf(last, 'reward'))}. ` +
    (cutOff >= 0.1 ? `${percent(cutOff)} are now cut off. ` : '') +
    'Read some late ones, to see whether the length does any work.'
  );
}

function nonFinite({ nonFinite: count }: Stage): string | undefined {
  if (count === 0) return undefined;
  return `${count === 1 ? 'One step was' : `${count} steps were`} skipped for a gradient that was not finite. Try a lower learningRate.`;
}

function failedStudents(scores: readonly Score[]): Warning[] {
  const sampled = scores.filter(({ decoding, harnesses }) => decoding === 'sampled' && harnesses !== 'held-out');
  return sampled.flatMap(({ model, domain, effort, score }) => {
    const teacher = sampled.find((row) => row.model === 'expert' && row.domain === domain && row.effort === effort);
    if (model !== 'student' || !teacher || !hasCollapsed(teacher.score, score)) return [];
    const message =
      `In ${domain}${effort ? ` at ${effort} effort` : ''} the student scores ${fixed(score)}, and its teacher ` +
      `${fixed(teacher.score)}. Try more mopd.sft.steps, or a lower mopd.learningRate.`;
    return [{ kind: 'collapse', stage: 'mopd', message }];
  });
}

const RULES = [
  ['collapse', collapse],
  ['no-signal', noSignal],
  ['growing-length', growingLength],
] as const;

export function warningsOf(stages: readonly Stage[], scores: readonly Score[]): Warning[] {
  const inTraining = stages.flatMap((stage) =>
    [...(stage.kind === 'rl' ? RULES : []), ['non-finite', nonFinite] as const].flatMap(([kind, rule]) => {
      const message = rule(stage);
      return message ? [{ kind, stage: stage.id, message }] : [];
    }),
  );
  return [...inTraining, ...failedStudents(scores)];
}
