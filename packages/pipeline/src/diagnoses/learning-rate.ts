/** Training that makes the model worse at what it is trained for. */
import { FEWEST_STEPS_FOR_A_TREND, fallOf, lastQuarter, meanOf, type StageCurve, valuesOf } from './curve.ts';
import { type Finding, fixed, percent } from './diagnosis.ts';

const COLLAPSE_SHARE = 0.5;
/** In nats. Batches differ by less, even of one row. */
const SPIKE = 2;
const SPIKE_STEPS = 3;
const NON_FINITE_STEPS = 3;

/** In other stages the loss is not what is trained on, and may rise. */
const SUPERVISED = ['sft', 'dpo', 'draft'];

function risingLoss({ kind, steps, validations }: StageCurve): string | undefined {
  const [start, ...later] = valuesOf(validations, 'loss');
  // Overfitting lowers the validation loss first.
  const lowest = later.reduce((least, loss) => Math.min(least, loss), Number.POSITIVE_INFINITY);
  if (start !== undefined && later.length > 0 && lowest > start + Math.max(0.1, 0.1 * Math.abs(start))) {
    return `The validation loss began at ${fixed(start)}, and after that was never under ${fixed(lowest)}.`;
  }
  const [first, ...losses] = valuesOf(steps, 'loss');
  if (first === undefined || !SUPERVISED.includes(kind)) return undefined;
  const width = Math.min(SPIKE_STEPS, losses.length);
  const sustained = losses.slice(width - 1).map((_, i) => Math.min(...losses.slice(i, i + width)));
  const peak = sustained.reduce((most, loss) => Math.max(most, loss), first);
  if (peak > first + SPIKE) return `The loss rose from ${fixed(first)} to over ${fixed(peak)}.`;
  const [before, after] = [Math.max(first, losses[0] ?? first), meanOf(lastQuarter(steps), 'loss')];
  const endsHigher = steps.length >= FEWEST_STEPS_FOR_A_TREND && after > before + Math.max(0.5, before / 2);
  return endsHigher ? `The loss began at ${fixed(first)}, and ended at ${fixed(after)}.` : undefined;
}

function risingDivergence({ steps }: StageCurve): string | undefined {
  const [before = Number.NaN, after] = [steps[0]?.reverseKl, meanOf(lastQuarter(steps), 'reverseKl')];
  if (!(after > before + Math.max(1, before))) return undefined;
  return `The student moved away from its teachers, from ${fixed(before)} to ${fixed(after)} nats per token.`;
}

function collapse(stage: StageCurve): string | undefined {
  const fall = fallOf(stage, COLLAPSE_SHARE);
  if (fall) return `The ${fall.measure} collapsed, from ${fixed(fall.from)} to ${fixed(fall.to)}.`;
  // A model with no score to lose shows the damage by no longer ending its replies.
  const [before = 1, after] = [stage.steps[0]?.truncatedShare, meanOf(stage.steps.slice(1, 4), 'truncatedShare')];
  if (!(after > before + 0.6)) return undefined;
  return `${percent(before)} of the attempts ran on until they were cut off at the first step, and ${percent(after)} just after it.`;
}

function overflow({ steps, nonFinite }: StageCurve): string | undefined {
  const last = steps.slice(-NON_FINITE_STEPS);
  const isStuck = last.length === NON_FINITE_STEPS && last.every(({ step }) => nonFinite.includes(step));
  return isStuck ? `The gradient was not finite in the last ${NON_FINITE_STEPS} steps.` : undefined;
}

function settingOf({ id, kind }: StageCurve): string {
  if (kind === 'rl') return 'rl.learningRate';
  return ['sft', 'dpo', 'mopd-sft', 'mopd', 'draft'].includes(id)
    ? `${id.replace('-', '.')}.learningRate`
    : 'learningRate';
}

export function learningRateTooHigh(stage: StageCurve): Finding | undefined {
  const evidence = risingLoss(stage) ?? risingDivergence(stage) ?? collapse(stage) ?? overflow(stage);
  if (!evidence) return undefined;
  const setting = settingOf(stage);
  const rate = valuesOf(stage.steps, 'learningRate').reduce((most, each) => Math.max(most, each), 0);
  const text = `${evidence} Lower ${setting}, which reached ${Number(rate.toPrecision(2))}, to a tenth.`;
  return { name: 'learning-rate-too-high', setting, text };
}
