/** How soon each of two learning curves reaches the best score that both reach. */
import { at, bootstrapInterval, mean } from '@temperkit/core';

/** A model's score at each task, after some seconds of training. Every point has the same tasks, in one order. */
export type Curve = readonly { seconds: number; scores: readonly number[] }[];

/** Point by point, and task by task. */
export const meanCurve = (curves: readonly Curve[]): Curve =>
  at(curves, 0).map((_, index) => {
    const points = curves.map((curve) => at(curve, index));
    return {
      seconds: mean(points.map(({ seconds }) => seconds)),
      scores: at(points, 0).scores.map((_, task) => mean(points.map(({ scores }) => at(scores, task)))),
    };
  });

/** A straight line joins one point to the next. */
function secondsTo(target: number, curve: Curve, means: readonly number[]): number {
  const reached = means.findIndex((score) => score >= target);
  if (reached === 0) return at(curve, 0).seconds;
  const [from, to] = [at(curve, reached - 1).seconds, at(curve, reached).seconds];
  return from + ((to - from) * (target - at(means, reached - 1))) / (at(means, reached) - at(means, reached - 1));
}

function race(curves: readonly Curve[], tasks: readonly number[]): { target: number; seconds: number[] } {
  const means = curves.map((curve) => curve.map(({ scores }) => mean(tasks.map((task) => at(scores, task)))));
  const target = Math.min(...means.map((own) => Math.max(...own)));
  return { target, seconds: curves.map((curve, i) => secondsTo(target, curve, at(means, i))) };
}

/** The interval is of the first's seconds less the second's. It resamples tasks, and finds the target anew each time. */
export function timeToScore(own: Curve, other: Curve): { target: number; seconds: number[]; ci95: [number, number] } {
  const tasks = [...at(own, 0).scores.keys()];
  const difference = (drawn: number[]): number => {
    const { seconds } = race([own, other], drawn);
    return at(seconds, 0) - at(seconds, 1);
  };
  return { ...race([own, other], tasks), ci95: bootstrapInterval(tasks, difference, 0) };
}
