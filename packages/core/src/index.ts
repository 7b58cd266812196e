export { at, commonPrefixLength, maskedPositions, sharedLength } from './arrays.ts';
export type * from './environment.ts';
export { codeOf, InputError, messageOf, TemperkitError } from './errors.ts';
export * from './messages.ts';
export type * from './model.ts';
export { createRandom, deriveSeed, type Random, randomInt, randomNormal, shuffled, uniformAt } from './random.ts';
export type * from './row.ts';
export type * from './runtime.ts';
export * from './trajectory.ts';
