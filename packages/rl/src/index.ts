export { groupAdvantages } from './advantages.ts';
export {
  DEFAULT_TRUST_REGION,
  type PolicyInput,
  type PolicyStatistics,
  policyGradient,
  policyObjective,
  policyStatistics,
} from './policy.ts';
export { type PolicyRowOptions, policyRow, sftRow } from './rows.ts';
