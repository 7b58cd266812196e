/** `rl.advantage`: a rule by name, or a user's file. */

import { inspect } from 'node:util';
import { InputError, type Reward } from '@temperkit/core';
import { ADVANTAGE_RULES } from '@temperkit/rl';
import type { GradedGroup } from '@temperkit/rollouts';
import { z } from 'zod';
import { callIn, contentOf, importUserModule } from '../../settings/user-module.ts';

export interface Advantage {
  /** `rewards` are after any budget. */
  of(rewards: readonly Reward[], group: GradedGroup): Promise<(number | null)[]>;
  /** What a resume must not change. The default has none. */
  setting: unknown;
}

const advantagesSchema = z.array(z.number().nullable());

export async function loadAdvantage(name = 'mean'): Promise<Advantage> {
  const rule = Object.entries(ADVANTAGE_RULES).find(([key]) => key === name)?.[1];
  if (rule) return { of: async (rewards) => rule(rewards), setting: name === 'mean' ? undefined : name };

  const { default: own } = await importUserModule(name);
  if (typeof own !== 'function') {
    throw new InputError(`${name} exports no advantage rule. Write export default (rewards) => advantages.`);
  }
  return {
    setting: await contentOf(name),
    async of(rewards, { task, attempts }) {
      const result = await callIn(name, `its rule, on task "${task.id}",`, () => own([...rewards], { task, attempts }));
      const { data } = advantagesSchema.length(rewards.length).safeParse(result);
      // An ungraded attempt is never trained on.
      if (data) return data.map((advantage, i) => (rewards[i] === null ? null : advantage));
      throw new InputError(
        `${name} returned ${inspect(result)} for the rewards ${inspect(rewards)} of task "${task.id}". Return a finite number, or null, for each.`,
      );
    },
  };
}
