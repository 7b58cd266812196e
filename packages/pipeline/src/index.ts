export type { EnvironmentContext, GenerateRequest } from './agents/environment.ts';
export { chatModelProblems } from './chat-models/conflicts.ts';
export {
  type ChatModelContext,
  type FoundChatModel,
  findChatModel,
  guardSource,
  type OpenChatModel,
  secretIn,
} from './chat-models/open.ts';
export { type ChatModelSettings, chatModelNamed, chatModelSchema } from './chat-models/schema.ts';
export { type EvaluateOptions, evaluate } from './evaluation/evaluate.ts';
export type { RunEvent, StepMetrics } from './events.ts';
export { type MetricsLine, readMetrics, readSummary } from './folder/read-logs.ts';
export { findCheckpoint, isRunFolder, type NamedCheckpoint, readRun, type StoredRun } from './folder/read-run.ts';
export { createJudge, type ProtocolSettings } from './judge/create.ts';
export type { JudgePlan } from './judge/estimate.ts';
export { convertRows, promptOf, readPairs } from './judge/pairs.ts';
export { type JudgeSettings, PROTOCOLS } from './judge/schema.ts';
export { type Plan, type PlanOptions, planRun, type StagePlan } from './plan.ts';
export { recipeJsonSchema } from './recipe/json-schema.ts';
export { loadRecipe } from './recipe/load.ts';
export { type ParseOptions, parseRecipe, type RecipeOverrides } from './recipe/parse.ts';
export { defineRecipe, type Recipe, type RecipeInput, recipeSchema } from './recipe/schema.ts';
export { chatOptionsOf, type TemplateSettings } from './recipe/template.ts';
export { contentOf, importUserModule } from './recipe/user-module.ts';
export { type RunOptions, runRecipe } from './run.ts';
export { openWorkshop, type Workshop } from './spread/workshop.ts';
export type * from './summary.ts';
export { readWarnings } from './warnings.ts';
