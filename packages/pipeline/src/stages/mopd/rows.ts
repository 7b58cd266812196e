import { at, type Effort, type Likeliest, type ModelOnDemand, mean, type Span, type Trajectory } from '@temperkit/core';
import {
  distillationRewards,
  distillRow,
  routeTeacher,
  type Specialty,
  teacherView,
  topTokenRows,
} from '@temperkit/mopd';
import { type GradedGroup, logLineOf, outcomeOf, provenanceOf, type Rounds } from '@temperkit/rollouts';
import type { Batch, StepMetrics } from '@temperkit/trainer';
import type { CommonSettings } from '../../settings/common.ts';
import type { MopdSettings } from './schema.ts';

export type Teacher = Specialty & {
  model: ModelOnDemand;
  /** The efforts that it follows when asked. It reads those in the prompt, and any other is cut out. */
  follows?: readonly Effort[];
};

/** Each further token costs a pass through the head, which one that is less likely than this hardly repays. */
const LEAST_LIKELY = 0.005;

/** Has each teacher in turn score the attempts that are routed to it, all at once, and makes rows of them. */
export async function distillRows(
  { groups, metrics }: Awaited<ReturnType<Rounds['next']>>,
  teachers: readonly Teacher[],
  mopd: MopdSettings,
  rollouts: CommonSettings['rollouts'],
): Promise<Batch> {
  const { ratioBounds, logRatioPenalty, maxReward, topK } = mopd;
  const { temperature } = rollouts;
  const scored: { span: Span; trajectory: Trajectory; teacherLogprobs: Float32Array; top?: Likeliest['top'] }[] = [];
  for (const teacher of teachers) {
    const spans = groups
      .filter(
        ({ domain, effort }) => routeTeacher(teachers, { domain: domain.name, effort: effort ?? null }) === teacher,
      )
      .flatMap(({ attempts, effort }) => {
        const isTold = Boolean(effort && teacher.follows?.includes(effort));
        return attempts.flatMap(({ trajectory }) => trajectory.spans.map((span) => ({ span, trajectory, isTold })));
      });
    const score = async ({ span, trajectory, isTold }: (typeof spans)[number]) => {
      const request = { ...teacherView(isTold ? { ...span, effortRange: undefined } : span), temperature };
      if (!topK) return { span, trajectory, teacherLogprobs: await teacher.model.score(request) };
      const { logprobs, top } = await teacher.model.likeliest({
        ...request,
        count: topK,
        minProbability: LEAST_LIKELY,
      });
      return { span, trajectory, teacherLogprobs: logprobs, top };
    };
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
    rows: scored.flatMap(({ span, trajectory, teacherLogprobs, top }) =>
      top
        ? topTokenRows(span, { top, temperature })
        : {
            ...distillRow(span, { teacherLogprobs, temperature, ratioBounds, logRatioPenalty, maxReward }),
            ...provenanceOf(span, trajectory, rollouts.cache),
          },
    ),
    metrics: { reverseKl: mean(logRatios), ...metrics, ...lengthsByEffort(groups) },
    groups: groups.map((group) => ({
      ...logLineOf(group),
      attempts: group.attempts.map((attempt) => ({
        ...attempt,
        tokenRewards: attempt.trajectory.spans.map((span) => tokenRewards.get(span)),
      })),
    })),
  };
}

const METRIC_SUFFIXES: Record<Effort, string> = { low: 'AtLow', high: 'AtHigh', max: 'AtMax' };

function lengthsByEffort(groups: readonly GradedGroup[]): StepMetrics {
  const all = groups.flatMap(({ effort, attempts }) => attempts.map((attempt) => ({ effort, ...outcomeOf(attempt) })));
  const metrics: Record<string, number> = {};
  for (const [effort, suffix] of Object.entries(METRIC_SUFFIXES)) {
    const own = all.filter((attempt) => attempt.effort === effort);
    if (own.length === 0) continue;
    metrics[`tokens${suffix}`] = mean(own.map(({ used }) => used));
    metrics[`sampledTokens${suffix}`] = mean(own.map(({ sampled }) => sampled));
  }
  return metrics;
}
