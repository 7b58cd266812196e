export type { RunEvent, StepMetrics } from './events.ts';
export type { Plan, StagePlan } from './plan.ts';
export { loadRecipe } from './recipe/load.ts';
export { type ParseOptions, parseRecipe, type RecipeOverrides } from './recipe/parse.ts';
export { defineRecipe, type Recipe, type RecipeInput, recipeSchema } from './recipe/schema.ts';
export type * from './summary.ts';
