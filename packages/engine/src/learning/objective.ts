import type { Objective } from '@temperkit/core';
import { distillationRewards } from '@temperkit/mopd';
import { policyGradient } from '@temperkit/rl';

/** dJ/dlogp for a row's trained tokens from its `first` on. The formulas are those of the Method packages. */
export function objectiveGradient(objective: Objective, first: number, logprobs: Float32Array): Float32Array {
  const part = (values: ArrayLike<number>): number[] =>
    Array.prototype.slice.call(values, first, first + logprobs.length);
  if (objective.kind === 'weights') return Float32Array.from(part(objective.weights));
  const advantages =
    objective.kind === 'policy'
      ? part(objective.advantages)
      : distillationRewards({
          teacher: part(objective.teacherLogprobs),
          student: logprobs,
          maxReward: objective.maxReward,
        });
  const { ratioBounds, logRatioPenalty } = objective;
  const samplerLogprobs = part(objective.samplerLogprobs);
  return policyGradient({ logprobs, samplerLogprobs, advantages, ratioBounds, logRatioPenalty });
}
