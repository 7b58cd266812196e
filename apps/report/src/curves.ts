import { EFFORTS } from '@temperkit/core';
import type { Recipe } from '@temperkit/pipeline';
import { kindInFormat1, type MetricsLine, type StageDescription } from '@temperkit/trainer';
import { meanOf } from './means.ts';
import type { Point, Stage } from './report.ts';

/** Format 1 listed no stages. A domain's name may itself end in `-low`, so an id is matched against the recipe. */
export function stagesInFormat1(lines: readonly MetricsLine[], { domains, rl }: Recipe): StageDescription[] {
  const experts = Object.keys(domains).flatMap((domain) =>
    rl?.efforts
      ? EFFORTS.map((effort) => ({ id: `rl-${domain}-${effort}`, kind: 'rl', labels: { domain, effort } }))
      : { id: `rl-${domain}`, kind: 'rl', labels: { domain } },
  );
  return [...experts, ...[...new Set(lines.map(({ stage }) => stage))].map((id) => ({ id, kind: kindInFormat1(id) }))];
}

function pointOf({ step, values }: MetricsLine): Point {
  const { trainedTokens, seconds } = values;
  // Format 1 counted only the budgeted tokens.
  const counts = Object.entries(values).filter(([name]) => name.startsWith('tokens'));
  const sampled = Object.fromEntries(counts.map(([name, count]) => [name.replace('tokens', 'sampledTokens'), count]));
  return {
    ...sampled,
    ...values,
    step,
    ...(trainedTokens !== undefined && seconds && { throughput: trainedTokens / seconds }),
  };
}

export function stagesOf(lines: readonly MetricsLine[], described: readonly StageDescription[]): Stage[] {
  const stages = new Map<string, Stage>();
  for (const line of lines) {
    const id = line.stage;
    const { kind = 'custom', labels = {} } = described.find((stage) => stage.id === id) ?? {};
    const stage = stages.get(id) ?? {
      id,
      kind,
      domain: labels.domain,
      effort: EFFORTS.find((effort) => effort === labels.effort),
      steps: [],
      validations: [],
      nonFinite: 0,
    };
    stages.set(id, stage);
    (line.type === 'step' ? stage.steps : stage.validations).push(pointOf(line));
    if (line.best) stage.kept = line.step;
    if (line.skipped === 'non-finite') stage.nonFinite++;
  }
  return [...stages.values()];
}

/** At most `most` points. Each has the means of a run of steps, and stands at the last of them. */
export function thin(points: readonly Point[], most: number): Point[] {
  const width = Math.ceil(points.length / most);
  const thinned: Point[] = [];
  for (let start = 0; start < points.length; start += width) {
    const run = points.slice(start, start + width);
    const metrics = [...new Set(run.flatMap(Object.keys))];
    const means = metrics.map((metric) => [metric, Number(meanOf(run, metric).toPrecision(5))] as const);
    thinned.push({ ...Object.fromEntries(means), step: Math.max(...run.map(({ step }) => step)) });
  }
  return thinned;
}
