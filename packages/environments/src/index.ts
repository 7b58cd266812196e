export type { JudgeRequest } from '@temperkit/core';
export { calculate } from './calculator/arithmetic.ts';
export { calculatorEnvironment } from './calculator/calculator.ts';
export { checkChoice, choiceEnvironment } from './choice.ts';
export * from './coding/index.ts';
export {
  defineEnvironment,
  defineWorld,
  type EnvironmentDefinition,
  type StateContext,
  type StateToolMaker,
  type WorldDefinition,
} from './define.ts';
export { readDocuments } from './documents/folder.ts';
export { createLibrary, type Document, type Library, termsOf } from './documents/library.ts';
export { type ResearchOptions, researchEnvironment } from './documents/research.ts';
export { type SearchOptions, searchEnvironment } from './documents/search.ts';
export { answerKey } from './documents/short-answer.ts';
export { type AgentEpisode, type AgentState, createAgentEpisode, promptOf, runAgent } from './episode/episode.ts';
export { createFreezer, type Freezer } from './episode/freezer.ts';
export type { AgentOptions } from './episode/harness-for.ts';
export { exactMatchEnvironment, type MatchOptions } from './exact-match.ts';
export { checkInstructions, type InstructionsOptions, instructionsEnvironment } from './instructions/instructions.ts';
export { type GroupGrader, isJudge, type Judge, type JudgeOptions, rate } from './judge.ts';
export { checkNumber, numberEnvironment } from './number/number.ts';
export { type OfficeAssessment, type OfficeEnvironment, officeEnvironment } from './office/office.ts';
export type { ScenarioInput as OfficeScenario } from './office/scenario.ts';
export { officeTasks } from './office/tasks.ts';
export { type RewardFunction, type RewardInput, rewardEnvironment } from './own-reward.ts';
export { type RegexOptions, regexEnvironment } from './regex.ts';
export { type BuiltInEnvironment, ENVIRONMENTS, type EnvironmentContext, type EnvironmentName } from './registry.ts';
export { type ReplayOptions, replayEnvironment } from './replay/replay.ts';
export { type LoggedConversation, type ReplayTasks, readReplayTasks, replayTasks } from './replay/tasks.ts';
export { finalReply } from './reply.ts';
export type { Split } from './split.ts';
export type { Verifier, WorldEnvironment } from './verifier.ts';
export { visualEnvironment, visualTasks } from './visual/visual.ts';
export { zoomTool } from './visual/zoom.ts';
export { DeadlineError, GRACE_MS } from './wrappers/deadlines.ts';
export { type GuardOptions, guardEnvironment } from './wrappers/guard.ts';
export { membersOf } from './wrappers/members.ts';
export { withWorkspace } from './wrappers/workspace.ts';
