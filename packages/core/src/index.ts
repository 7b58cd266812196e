export { at, commonPrefixLength, maskedPositions, sharedLength } from './arrays.ts';
export { bootstrapInterval, clusterBootstrap, type Observation } from './bootstrap.ts';
export { allOnceEnded, unlessAborted, untilAborted } from './concurrency.ts';
export * from './draft.ts';
export type * from './environment.ts';
export { codeOf, InputError, messageOf, OutageError, statusOf, TemperkitError } from './errors.ts';
export {
  fromParts,
  hasImages,
  type Image,
  imagesOf,
  type Media,
  mediaKey,
  mediaOf,
  partsOf,
  shiftMedia,
} from './images.ts';
export { type Issues, issuesOf, parseInput, type Schema } from './input.ts';
export type * from './jobs.ts';
export { isRecord, jsonLines, sortedJson, tryParseJson } from './json.ts';
export { createLimiter, type Limiter } from './limiter.ts';
export * from './messages.ts';
export * from './model.ts';
export { type ModelOnDemand, onDemand } from './on-demand.ts';
export { draw, endlessly } from './order.ts';
export { startPace } from './pace.ts';
export { createRandom, deriveSeed, pick, type Random, randomInt, randomNormal, shuffled, uniformAt } from './random.ts';
export type * from './row.ts';
export * from './runtime.ts';
export type * from './sandbox.ts';
export { gradedMean, mean, shareOf, sum } from './statistics.ts';
export { shellWord, withoutThinking } from './text.ts';
export * from './trajectory.ts';
