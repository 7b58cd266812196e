/** What a claim reports. */
import { at, clusterBootstrap, mean, type Observation } from '@temperkit/core';
import { readJson, writeJson } from '@temperkit/core/node';
import { z } from 'zod';

export interface SideResult {
  /** On the test, over all seeds. */
  score: number;
  /** Less the last side's, with the interval of that. */
  difference: number;
  ci95: [number, number];
  bySeed?: number[];
  learningRate?: number;
  /** Of one training, on average. */
  seconds?: number;
}

export interface ClaimResult<Side extends SideResult = SideResult> {
  metric: string;
  with: number;
  without: number;
  ci95: [number, number];
  /** The first has the technique, and the last is without it. */
  sides: Record<string, Side>;
}

const observationsSchema = z.array(z.object({ cluster: z.string(), value: z.number() }));

export const meanOf = (observations: readonly Observation[]): number => mean(observations.map(({ value }) => value));

/** Measures once, and keeps the result in `file`. */
export async function stored(file: string, measure: () => Promise<Observation[]>): Promise<Observation[]> {
  const known = await readJson(file, observationsSchema);
  if (known) return known;
  const observations = await measure();
  await writeJson(file, observations);
  return observations;
}

/** The bootstrap resamples tasks, each with its mean over the seeds. So it leaves out how much the seeds differ. */
export function pairedInterval(own: readonly Observation[], other: readonly Observation[]): [number, number] {
  const scoreAt = (task: string, observations: readonly Observation[]): number => {
    const found = observations.filter(({ cluster }) => cluster === task);
    if (found.length === 0) throw new Error(`Only one side has a score for task ${task}.`);
    return meanOf(found);
  };
  const tasks = [...new Set([...own, ...other].map(({ cluster }) => cluster))].sort();
  const differences = tasks.map((cluster) => ({ cluster, value: scoreAt(cluster, own) - scoreAt(cluster, other) }));
  return clusterBootstrap(differences, 0).ci95;
}

export const compared = (own: readonly Observation[], control: readonly Observation[]): SideResult => ({
  score: meanOf(own),
  difference: meanOf(own) - meanOf(control),
  ci95: pairedInterval(own, control),
});

export function resultOf<Side extends SideResult>(metric: string, sides: [string, Side][]): ClaimResult<Side> {
  const [[, first], [, last]] = [at(sides, 0), at(sides, sides.length - 1)];
  return { metric, with: first.score, without: last.score, ci95: first.ci95, sides: Object.fromEntries(sides) };
}
