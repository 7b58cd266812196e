import { type Environment, InputError } from '@temperkit/core';
import {
  choiceEnvironment,
  exactMatchEnvironment,
  numberEnvironment,
  type RewardFunction,
  regexEnvironment,
  rewardEnvironment,
} from '@temperkit/environments';
import type { DomainSettings } from '../settings/common.ts';
import { contentOf, importUserModule } from '../settings/user-module.ts';
import { orChoice } from './choices.ts';
import type { EnvironmentSource } from './environment.ts';
import { type RangeWatch, watchRange } from './reward-range.ts';

export interface Grader {
  /** Absent in a domain that is only distilled on. */
  environment: Environment | undefined;
  /** By key of the domain, all that decides an attempt's reward and its count of tokens. */
  grading: Record<string, unknown>;
}

const isRewardFunction = (value: unknown): value is RewardFunction => typeof value === 'function';

export async function loadGrader(
  { verifier, pattern, reward }: DomainSettings,
  source: EnvironmentSource | undefined,
  watch: RangeWatch,
): Promise<Grader> {
  if (source) return { environment: watchRange(source.environment, source.name, watch), grading: source.settings };
  if (!reward) {
    const verifiers = {
      number: () => orChoice(numberEnvironment()),
      exact: () => orChoice(exactMatchEnvironment()),
      choice: choiceEnvironment,
      regex: () => regexEnvironment({ pattern: pattern ?? '' }),
    };
    return { environment: verifier && verifiers[verifier](), grading: { verifier, pattern } };
  }
  const exports = await importUserModule(reward);
  const grade = [exports.default, exports.reward, exports].find(isRewardFunction);
  if (!grade) {
    throw new InputError(`${reward} exports no reward function. Write export default async ({ task, reply }) => ….`);
  }
  return {
    environment: watchRange(rewardEnvironment(grade), reward, watch),
    grading: { reward: await contentOf(reward) },
  };
}
