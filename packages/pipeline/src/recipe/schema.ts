import { z } from 'zod';
import { commonFields } from '../settings/common.ts';
import { customSchema } from '../stages/custom/stage.ts';
import { dpoSchema } from '../stages/dpo/schema.ts';
import { draftSchema } from '../stages/draft/schema.ts';
import { evalSchema } from '../stages/eval/schema.ts';
import { exportSchema } from '../stages/export/stage.ts';
import { mopdSchema } from '../stages/mopd/schema.ts';
import { rlSchema } from '../stages/rl/schema.ts';
import { sftSchema } from '../stages/sft/schema.ts';
import { synthesizeSchema } from '../stages/synthesize/schema.ts';

/** The shape of a recipe. `parseRecipe` adds the checks that span keys, and resolves paths. */
export const recipeSchema = z.strictObject({
  ...commonFields,
  synthesize: synthesizeSchema.optional().describe("A chat model's verified attempts at the train tasks, as SFT data."),
  sft: sftSchema.optional().describe('Supervised fine-tuning of the base model into the cold start.'),
  dpo: dpoSchema.optional().describe('Direct preference optimization of the cold start, on pairs of replies.'),
  rl: rlSchema.optional().describe('Group RL, of the GRPO family, which trains the cold start into experts.'),
  mopd: mopdSchema
    .optional()
    .describe('On-policy distillation of the experts, or a given teacher, into the cold start.'),
  stages: z.array(customSchema).optional().describe('Stages of your own, in the order that they run.'),
  draft: draftSchema.optional().describe('A draft head for the final model, which makes it decode faster.'),
  eval: evalSchema.prefault({}).describe('The evaluation that follows training.'),
  export: exportSchema,
});

/** A recipe as it is written. */
export type RecipeInput = z.input<typeof recipeSchema>;
/** A checked recipe, with its defaults filled in and its paths absolute. */
export type Recipe = z.output<typeof recipeSchema>;

/** Gives a TypeScript recipe its types. */
export function defineRecipe(recipe: RecipeInput): RecipeInput;
export function defineRecipe(recipe: () => Promise<RecipeInput>): () => Promise<RecipeInput>;
export function defineRecipe(recipe: unknown): unknown {
  return recipe;
}
