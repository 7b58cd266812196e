export {
  applyBudget,
  type BudgetedAttempt,
  type BudgetScope,
  type BudgetUse,
  estimateBudget,
  isOverBudget,
  OVER_BUDGET_REWARD,
  tokensUsed,
} from './budget.ts';
export {
  advanceCurriculum,
  type Curriculum,
  type CurriculumOptions,
  overBudgetShare,
  startCurriculum,
} from './curriculum.ts';
export { applyBudgets, type MarkedAttempt } from './step.ts';
