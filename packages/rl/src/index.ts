export { ADVANTAGE_RULES, type AdvantageRule } from './advantage-rules.ts';
export { groupAdvantages } from './advantages.ts';
export { type DpoInput, type DpoMetrics, type DpoPair, dpo, dpoRows } from './dpo.ts';
export { objectiveGradient } from './objective.ts';
export {
  DEFAULT_TRUST_REGION,
  type PolicyInput,
  type PolicyStatistics,
  policyGradient,
  policyObjective,
  policyStatistics,
} from './policy.ts';
export { type PolicyRowOptions, policyRow, sftRow } from './rows.ts';
export { type Sequence, sequenceLogprob, sequenceRows } from './sequences.ts';
