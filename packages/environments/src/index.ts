export { defineEnvironment, type EnvironmentDefinition, type StateContext, type StateToolMaker } from './define.ts';
export { type AgentEpisode, type AgentState, createAgentEpisode, runAgent } from './episode/episode.ts';
export type { AgentOptions } from './episode/harness-for.ts';
export { exactMatchEnvironment, type MatchOptions } from './exact-match.ts';
export { checkNumber, numberEnvironment } from './number.ts';
export { type RewardFunction, type RewardInput, rewardEnvironment } from './own-reward.ts';
export { type RegexOptions, regexEnvironment } from './regex.ts';
export { finalReply } from './reply.ts';
export type { Verifier, WorldEnvironment } from './verifier.ts';
