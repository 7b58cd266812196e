export type { Audit, Sheet, Step } from './audit.ts';
export { type Batch, type BatchOptions, estimateGroups, gradeGroups } from './batch.ts';
export {
  type Calibration,
  calibrate,
  calibrationTrials,
  type PaddedResult,
  type Trial,
  type TrialOptions,
} from './calibration/calibrate.ts';
export type { Padding } from './calibration/padding.ts';
export { type LabeledPair, toLabeledPair } from './calibration/pairs.ts';
export type { Share } from './calibration/statistics.ts';
export { choiceConversations } from './choice-conversations.ts';
export { type Grader, type GraderOptions, groupGrader } from './grader.ts';
export { type Candidate, checkGroup, type Group } from './group.ts';
export type { GroupJudge, Judgment } from './group-judge.ts';
export { type Accounts, openAccounts } from './guard/accounts.ts';
export { costOf, type Estimate, type Prices, type Tokens } from './guard/cost.ts';
export { type Clock, type GuardedModel, type GuardOptions, guardModel, type Usage } from './guard/guard.ts';
export { SpendingCapError } from './guard/ledger.ts';
export {
  type ChoiceJudgeOptions,
  choiceJudge,
  type OnePromptJudgeOptions,
  onePromptJudge,
  type RubricJudgeOptions,
  rubricJudge,
} from './judge.ts';
export { quote } from './quote.ts';
export { type Criterion, type Rubric, rubricSchema } from './scorepad.ts';
export {
  type Contestant,
  type Match,
  type TournamentOptions,
  type TournamentResult,
  tournament,
  type Verdict,
} from './tournament.ts';
