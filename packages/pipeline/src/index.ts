export { type EvaluateOptions, evaluate } from './evaluation/evaluate.ts';
export type { RunEvent, StepMetrics } from './events.ts';
export { findCheckpoint, isRunFolder, type NamedCheckpoint, readRun, type StoredRun } from './folder/read-run.ts';
export { type Plan, type PlanOptions, planRun, type StagePlan } from './plan.ts';
export { loadRecipe } from './recipe/load.ts';
export { type ParseOptions, parseRecipe, type RecipeOverrides } from './recipe/parse.ts';
export { defineRecipe, type Recipe, type RecipeInput, recipeSchema } from './recipe/schema.ts';
export { type RunOptions, runRecipe } from './run.ts';
export type * from './summary.ts';
