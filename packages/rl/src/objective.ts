import { at, type DistillObjective, InputError, type Objective, sharedLength } from '@temperkit/core';
import { policyGradient } from './policy.ts';

/** As mopd's `distillationRewards`, which a Method package cannot import. */
function distillAdvantages({ maxReward }: DistillObjective, teacher: ArrayLike<number>, student: ArrayLike<number>) {
  if (!(maxReward > 0)) {
    throw new InputError(`objectiveGradient: maxReward is ${maxReward}. Give a number above 0, such as 5.`);
  }
  const length = sharedLength('objectiveGradient', { teacherLogprobs: teacher, logprobs: student });
  return Float32Array.from({ length }, (_, i) =>
    Math.min(maxReward, Math.max(-maxReward, at(teacher, i) - at(student, i))),
  );
}

/**
 * dJ/dlogprob for each trained token of a row, not yet divided by the step's token count. Every learner calls this.
 *
 * A learner that takes a row in parts passes `first`: the index, among the trained tokens, at which `logprobs` starts.
 */
export function objectiveGradient(
  objective: Objective,
  logprobs: ArrayLike<number>,
  first?: number,
): ArrayLike<number> {
  const part = (values: ArrayLike<number>): number[] =>
    first === undefined ? Array.from(values) : Array.prototype.slice.call(values, first, first + logprobs.length);
  if (objective.kind === 'weights') return part(objective.weights);
  const advantages =
    objective.kind === 'policy'
      ? part(objective.advantages)
      : distillAdvantages(objective, part(objective.teacherLogprobs), logprobs);
  return policyGradient({ ...objective, logprobs, samplerLogprobs: part(objective.samplerLogprobs), advantages });
}
