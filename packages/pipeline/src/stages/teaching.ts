import { at, type Effort, gradedMean, type ModelOnDemand, mean, type Span, type Trajectory } from '@temperkit/core';
import { distillationRewards, distillRow, routeTeacher, type Specialty, teacherView } from '@temperkit/mopd';
import { agentMetrics, circumstancesOf } from '../agents/metrics.ts';
import { lengthsOf } from '../evaluation/lengths.ts';
import type { StepMetrics } from '../events.ts';
import type { Recipe } from '../recipe/schema.ts';
import { outcomeOf } from '../rollouts/grading.ts';
import type { GradedGroup } from '../rollouts/rounds.ts';
import { provenanceOf } from '../rollouts/versions.ts';
import type { Batch } from '../training/stage.ts';

export type Mopd = NonNullable<Recipe['mopd']>;
export type Teacher = Specialty & { model: ModelOnDemand };

/** Has each teacher in turn score the attempts that are routed to it, all at once, and makes rows of them. */
export async function teach(
  groups: readonly GradedGroup[],
  teachers: readonly Teacher[],
  mopd: Mopd,
  rollouts: Recipe['rollouts'],
): Promise<Batch> {
  const { ratioBounds, logRatioPenalty, maxReward } = mopd;
  const { temperature } = rollouts;
  const scored: { span: Span; trajectory: Trajectory; teacherLogprobs: Float32Array }[] = [];
  for (const teacher of teachers) {
    const spans = groups
      .filter(({ domain, effort }) => routeTeacher(teachers, { domain: domain.name, effort }) === teacher)
      .flatMap(({ attempts }) =>
        attempts.flatMap(({ trajectory }) => trajectory.spans.map((span) => ({ span, trajectory }))),
      );
    const score = async ({ span, trajectory }: (typeof spans)[number]) => ({
      span,
      trajectory,
      teacherLogprobs: await teacher.model.score({ ...teacherView(span), temperature }),
    });
    scored.push(...(await Promise.all(spans.map(score))));
    if (mopd.loadTeachers === 'in-turn' && teachers.length > 1) await teacher.model.close();
  }

  const logRatios = scored.flatMap(({ span, teacherLogprobs }) =>
    span.logprobs.map((own, i) => own - at(teacherLogprobs, i)),
  );
  const tokenRewards = new Map(
    scored.map(({ span, teacherLogprobs: teacher }) => {
      const rewards = distillationRewards({ teacher, student: span.logprobs, maxReward });
      return [span, Array.from(rewards, (reward) => Number(reward.toFixed(4)))];
    }),
  );
  return {
    rows: scored.map(({ span, trajectory, teacherLogprobs }) => ({
      row: distillRow(span, { teacherLogprobs, temperature, ratioBounds, logRatioPenalty, maxReward }),
      ...provenanceOf(span, trajectory, rollouts),
    })),
    metrics: { reverseKl: mean(logRatios), ...outcomeMetrics(groups), ...agentMetrics(groups) },
    groups: groups.map(({ domain, task, effort, attempts, ...group }) => ({
      domain: domain.name,
      task: task.id,
      effort,
      ...circumstancesOf(group),
      attempts: attempts.map((attempt) => ({
        ...attempt,
        tokenRewards: attempt.trajectory.spans.map((span) => tokenRewards.get(span)),
      })),
    })),
  };
}

const METRIC_SUFFIXES: Record<Effort, string> = { low: 'AtLow', high: 'AtHigh', max: 'AtMax' };

/** Rewards play no part in distillation. They are logged to show how the student is doing. */
function outcomeMetrics(groups: readonly GradedGroup[]): StepMetrics {
  const all = groups.flatMap(({ effort, attempts }) => attempts.map((attempt) => ({ effort, ...outcomeOf(attempt) })));
  const metrics: Record<string, number> = { ...lengthsOf(all) };
  if (all.some(({ reward }) => reward !== null)) metrics.reward = gradedMean(all.map(({ reward }) => reward));
  for (const [effort, suffix] of Object.entries(METRIC_SUFFIXES)) {
    const own = all.filter((attempt) => attempt.effort === effort);
    if (own.length === 0) continue;
    metrics[`tokens${suffix}`] = mean(own.map(({ used }) => used));
    metrics[`sampledTokens${suffix}`] = mean(own.map(({ sampled }) => sampled));
  }
  return metrics;
}
