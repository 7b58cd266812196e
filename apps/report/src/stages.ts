import { EFFORTS, mean } from '@temperkit/core';
import { curveOf, type Recipe } from '@temperkit/pipeline';
import { kindInFormat1, type MetricsLine, type StageDescription } from '@temperkit/trainer';
import type { Point, Stage } from './report.ts';
import { storyOf } from './story.ts';

const MOST_POINTS = 300;

/** Format 1 listed no stages. A domain's name may itself end in `-low`, so an id is matched against the recipe. */
export function stagesInFormat1(lines: readonly MetricsLine[], { domains, rl }: Recipe): StageDescription[] {
  const experts = Object.keys(domains).flatMap((domain) =>
    rl?.efforts
      ? EFFORTS.map((effort) => ({ id: `rl-${domain}-${effort}`, kind: 'rl', labels: { domain, effort } }))
      : { id: `rl-${domain}`, kind: 'rl', labels: { domain } },
  );
  return [...experts, ...[...new Set(lines.map(({ stage }) => stage))].map((id) => ({ id, kind: kindInFormat1(id) }))];
}

/** The stages that have logged something, in that order, each with its lines. */
export function linesByStage(lines: readonly MetricsLine[], described: readonly StageDescription[]) {
  return [...new Set(lines.map(({ stage }) => stage))].map((id) => ({
    stage: described.find((stage) => stage.id === id) ?? { id, kind: 'custom' },
    lines: lines.filter(({ stage }) => stage === id),
  }));
}

/** At most `most` points. Each has the means of a run of steps, and stands at the last of them. */
export function thin(points: readonly Point[], most: number): Point[] {
  const width = Math.ceil(points.length / most);
  const thinned: Point[] = [];
  for (let start = 0; start < points.length; start += width) {
    const run = points.slice(start, start + width);
    const meanOf = (metric: string): number => Number(mean(run.flatMap((point) => point[metric] ?? [])).toPrecision(5));
    const means = [...new Set(run.flatMap(Object.keys))].map((metric) => [metric, meanOf(metric)] as const);
    thinned.push({ ...Object.fromEntries(means), step: Math.max(...run.map(({ step }) => step)) });
  }
  return thinned;
}

function withThroughput(point: Point): Point {
  const { trainedTokens, seconds } = point;
  return trainedTokens !== undefined && seconds ? { ...point, throughput: trainedTokens / seconds } : point;
}

export function stageOf({ id, kind, labels = {} }: StageDescription, lines: readonly MetricsLine[]): Stage {
  const curve = curveOf(lines);
  return {
    ...{ id, kind, domain: labels.domain },
    effort: EFFORTS.find((effort) => effort === labels.effort),
    steps: thin(curve.steps.map(withThroughput), MOST_POINTS),
    validations: curve.validations,
    kept: curve.kept,
    story: storyOf(id, curve),
  };
}
