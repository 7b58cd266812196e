import { EFFORTS } from '@temperkit/core';
import type { MetricsLine } from '@temperkit/pipeline';
import { meanOf } from './means.ts';
import type { Point, Stage } from './report.ts';

type Role = Pick<Stage, 'kind' | 'domain' | 'effort'>;

/** A domain's name may itself end in `-low`, so an id is matched against the recipe and never split. */
function roleOf(id: string, domains: readonly string[], hasEfforts: boolean): Role {
  for (const domain of domains) {
    if (!hasEfforts && id === `rl-${domain}`) return { kind: 'rl', domain };
    const effort = hasEfforts && EFFORTS.find((effort) => id === `rl-${domain}-${effort}`);
    if (effort) return { kind: 'rl', domain, effort };
  }
  if (id.startsWith('rl-')) return { kind: 'rl', domain: id.slice('rl-'.length) };
  if (id === 'mopd') return { kind: 'distillation' };
  return { kind: id === 'draft' ? 'draft' : 'sft' };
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

export function stagesOf(lines: readonly MetricsLine[], domains: readonly string[], hasEfforts: boolean): Stage[] {
  const stages = new Map<string, Stage>();
  for (const line of lines) {
    const id = line.stage;
    const stage = stages.get(id) ?? {
      id,
      ...roleOf(id, domains, hasEfforts),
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
