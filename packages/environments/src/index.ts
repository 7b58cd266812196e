export { exactMatchEnvironment, type MatchOptions } from './exact-match.ts';
export { checkNumber, numberEnvironment } from './number.ts';
export { type RewardFunction, type RewardInput, rewardEnvironment } from './own-reward.ts';
export { type RegexOptions, regexEnvironment } from './regex.ts';
export { finalReply } from './reply.ts';
export type { Verifier } from './verifier.ts';
