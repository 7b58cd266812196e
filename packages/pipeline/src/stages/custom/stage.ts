/** `stages: [{ use }]`: stages of the user's own. */

import { basename } from 'node:path';
import { InputError, type Json, type Task } from '@temperkit/core';
import type { Domain } from '@temperkit/rollouts';
import { isTraining, type Origin, type Stage } from '@temperkit/trainer';
import { z } from 'zod';
import { judged } from '../../judge/domain-judge.ts';
import { file } from '../../settings/fields.ts';
import { callIn, contentOf, importUserModule } from '../../settings/user-module.ts';
import { type Inputs, keyed, type RecipeStage, recipeStage, rolloutSettings } from '../shared/stage.ts';

export const customSchema = z.strictObject({
  use: file.describe('A file whose default export is a stage, a list of them, or a function that returns either.'),
  before: z
    .literal('rl')
    .optional()
    .describe('Run it before RL and distillation, which then start from its result. By default it runs after them.'),
  options: z.record(z.string(), z.json()).optional().describe("The stage's own settings."),
});
export type CustomSettings = z.output<typeof customSchema>;

/** What a stage file's default export is given, if it is a function. */
export interface StageContext extends Pick<Inputs, 'recipe' | 'format'> {
  /** The model as the stages before this one leave it. Pass it as `from`. */
  previous: Origin;
  /** Each domain that has train tasks, with those tasks. None is a validation or test task. */
  domains: { domain: Domain; tasks: readonly Task[] }[];
  options: { readonly [key: string]: Json };
}

const stagesSchema = z.array(z.looseObject({ id: z.string(), kind: z.string(), needs: z.array(z.string()) })).min(1);

/** `earlier` are the stages before it. */
export async function customStages(
  inputs: Inputs,
  { use, options }: CustomSettings,
  previous: Origin,
  earlier: readonly RecipeStage[],
): Promise<(Stage | RecipeStage)[]> {
  const { recipe, format } = inputs;
  const { default: given } = await importUserModule(use);
  const isFactory = typeof given === 'function';
  const label = basename(use);
  const trained = isFactory ? inputs.domains.filter(({ train }) => train) : [];
  const domains = trained.map((domain) => ({
    domain: judged(domain, { purpose: 'rank', label }),
    tasks: domain.train?.tasks ?? [],
  }));
  const context: StageContext = { recipe, format, previous, domains, options: options ?? {} };
  const made = [isFactory ? await callIn(use, 'its default export', () => given(context)) : given].flat();
  if (!stagesSchema.safeParse(made).success) {
    throw new InputError(
      `${use} exports no stage. Write "export default trainingStage({ … })", or a function that returns one.`,
    );
  }
  if (options && !isFactory) throw new InputError(`${use} cannot read its options. Export ({ options }) => a stage.`);

  const content = await contentOf(use);
  // What a function reads of its context cannot be seen from here.
  const read = trained.map(({ name, train, grading }) => ({
    ...rolloutSettings(recipe.rollouts),
    ...keyed(`domains.${name}`, { ...grading, train: { content: train?.digest } }),
  }));
  const known = [...earlier];
  return (made as Stage[]).map((stage) => {
    if (!isTraining(stage)) return stage;
    // What starts from a student is asked for each effort too.
    const parent = known.find(({ id }) => id === stage.from)?.evaluated;
    const own = recipeStage(inputs, {
      ...stage,
      evaluated: { model: stage.name, ...(parent?.prompted && { efforts: parent.efforts, prompted: true }) },
      settings: {
        'its file': content,
        ...keyed('options', options ?? {}),
        ...Object.assign({}, ...read),
        ...stage.settings,
      },
    });
    known.push(own);
    return own;
  });
}
