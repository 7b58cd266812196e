import { sum } from '@temperkit/core';
import type { MetricsLine, StageDescription } from '@temperkit/trainer';

/** The numbers of a line in `metrics.jsonl`. */
export type Point = { step: number } & Partial<Record<string, number>>;

/** One stage's metrics. */
export interface Curve {
  steps: Point[];
  validations: Point[];
  /** The step of the checkpoint that validation has chosen. */
  kept?: number;
  /** The steps whose gradient was not finite. */
  nonFinite: number[];
}

export type StageCurve = StageDescription & Curve;

/**
 * Validation holds attempts to the plain budget, as format 1's steps did. There the budgeted reward is that of the
 * attempts that fit, less 1 for each that does not, so the three numbers tell how much of the reward the budget took.
 */
function shareLostToBudget({ type, values }: MetricsLine): number | undefined {
  const { budgetedReward, overBudgetShare, penalizedShare } = values;
  const reward = type === 'step' ? values.reward : values.score;
  if (budgetedReward === undefined || overBudgetShare === undefined || penalizedShare !== undefined) return undefined;
  if (!reward || reward < 0) return undefined;
  return Math.min(1, Math.max(0, 1 - (budgetedReward + overBudgetShare) / reward));
}

function pointOf(line: MetricsLine): Point {
  // Format 1 counted only the budgeted tokens.
  const counts = Object.entries(line.values).filter(([name]) => name.startsWith('tokens'));
  const sampled = Object.fromEntries(counts.map(([name, count]) => [name.replace('tokens', 'sampledTokens'), count]));
  const lost = shareLostToBudget(line);
  return { ...sampled, ...(lost !== undefined && { correctOverBudgetShare: lost }), ...line.values, step: line.step };
}

/** From one stage's lines, of any format. */
export function curveOf(lines: readonly MetricsLine[]): Curve {
  return {
    steps: lines.filter(({ type }) => type === 'step').map(pointOf),
    validations: lines.filter(({ type }) => type === 'validation').map(pointOf),
    kept: lines.findLast(({ best }) => best)?.step,
    nonFinite: lines.flatMap(({ skipped, step }) => (skipped === 'non-finite' ? step : [])),
  };
}

export const hasBudget = ({ steps }: Curve): boolean => steps.some(({ multiplier }) => multiplier !== undefined);

export const valuesOf = (points: readonly Point[], metric: string): number[] =>
  points.flatMap((point) => point[metric] ?? []);

/** Over the points that have the metric. With none it is NaN, which fails every comparison. */
export function meanOf(points: readonly Point[], metric: string): number {
  const values = valuesOf(points, metric);
  return sum(values) / values.length;
}

/** One step is mostly noise, so rules compare these. A stage of under four steps has fewer. */
export function quartersOf(points: readonly Point[]): Point[][] {
  const edge = (quarter: number): number => Math.floor((quarter * points.length) / 4);
  return [0, 1, 2, 3].map((quarter) => points.slice(edge(quarter), edge(quarter + 1))).filter(({ length }) => length);
}

export const firstQuarter = (points: readonly Point[]): Point[] => quartersOf(points)[0] ?? [];
export const lastQuarter = (points: readonly Point[]): Point[] => quartersOf(points).at(-1) ?? [];

export const FEWEST_STEPS_FOR_A_TREND = 8;

export interface Fall {
  measure: 'validation score' | 'reward';
  from: number;
  to: number;
}

/** A lower score than this was not worth having, and halves by chance. */
const LEAST_SCORE = 0.2;

/** The stage's best score and its last, if the last is under `share` of the best. */
export function fallOf({ steps, validations }: Curve, share: number): Fall | undefined {
  const scores = valuesOf(validations, 'score');
  const rewards = quartersOf(steps).map((quarter) => meanOf(quarter, 'reward'));
  const [lastScore = Number.NaN, lastReward = Number.NaN] = [scores.at(-1), rewards.at(-1)];
  const hasFallen = (from: number, to: number, share: number): boolean => from >= LEAST_SCORE && to < share * from;
  if (scores.length > 1) {
    const from = scores.reduce((best, score) => Math.max(best, score));
    // A few validation tasks can fall by chance, so the training tasks must show some of it.
    const isReal = hasFallen(from, lastScore, share) && !(lastReward >= ((1 + share) / 2) * from);
    return isReal ? { measure: 'validation score', from, to: lastScore } : undefined;
  }
  const from = Math.max(...rewards.filter(Number.isFinite));
  if (steps.length >= FEWEST_STEPS_FOR_A_TREND && hasFallen(from, lastReward, share)) {
    return { measure: 'reward', from, to: lastReward };
  }
  // The first update may already have done the damage, and then a single step saw the sound model.
  const [first = Number.NaN, rest] = [steps[0]?.reward, meanOf(steps.slice(1), 'reward')];
  return steps.length > 2 && hasFallen(first, rest, share / 4)
    ? { measure: 'reward', from: first, to: rest }
    : undefined;
}
