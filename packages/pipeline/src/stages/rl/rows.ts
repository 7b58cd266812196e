import {
  advanceCurriculum,
  applyBudgets,
  type Curriculum,
  isOverBudget,
  overBudgetShare,
  startCurriculum,
} from '@temperkit/budget-control';
import { at, deriveSeed, gradedMean, type Model, shareOf } from '@temperkit/core';
import { policyRow } from '@temperkit/rl';
import { type Assignment, type GradedGroup, isUngraded, logLineOf, provenanceOf } from '@temperkit/rollouts';
import { type Batch, type RowSource, type RunContext, trajectoryLog } from '@temperkit/trainer';
import { judged } from '../../judge/domain-judge.ts';
import { roundsOf } from '../shared/sampling.ts';
import { type Budgets, type Course, taskOrderSeed, underBudget } from './course.ts';
import type { ExpertSettings } from './efforts.ts';
import { type TaskOrderState, taskOrder } from './task-order.ts';

interface Snapshot {
  pool?: unknown;
  curriculum?: Curriculum;
  order?: TaskOrderState;
}

export interface ExpertRowsOptions extends Pick<ExpertSettings, 'effort' | 'multiplier'> {
  id: string;
  course: Course;
  budgets: Budgets;
}

/** A stage that opens with this many steps of zero-advantage groups most likely has a broken reward. */
const IDLE_STEPS_TO_WARN = 3;

const isCorrect = ({ correct }: { correct: boolean }): boolean => correct;

/** Group RL: sample, grade, apply the budget, and train each attempt on how it did against its group. */
export function expertRows(options: ExpertRowsOptions, sampler: Model, snapshot: unknown, run: RunContext): RowSource {
  const { id, course, effort, multiplier, budgets } = options;
  const { inputs, rl, train, advantage: rule } = course;
  const domain = judged(course.domain, { purpose: 'rank', label: id });
  const { temperature, cache } = inputs.recipe.rollouts;
  const { ratioBounds, logRatioPenalty, maxOverBudgetShare } = rl;
  const start = {
    curriculum: multiplier && startCurriculum({ ...multiplier, steps: rl.annealSteps, maxOverBudgetShare }),
  };
  // The snapshot is this function's own, and the pool and the curriculum each check their part of it.
  let { pool: restore, curriculum, order: saved }: Snapshot = (snapshot as Snapshot | undefined) ?? start;
  const order = taskOrder(train.tasks, taskOrderSeed(course), rl.revisitShare, saved);

  // An expert is never told its effort: the budget alone shapes it.
  function* assignments(): Generator<Assignment> {
    for (const task of order.all()) yield { domain, task, laterEffort: effort };
  }
  const seed = deriveSeed(inputs.recipe.seed, id);
  const rounds = roundsOf(inputs, run, { sampler, assignments: assignments(), seed, restore });

  const scheduled = ({ task, attempts }: GradedGroup) =>
    underBudget(attempts, budgets, task, curriculum?.multiplier).map((attempt) => ({
      ...attempt,
      correct: domain.isCorrect(attempt.reward),
    }));

  let idleSteps = 0;
  return {
    ...rounds,
    snapshot: (): Snapshot => ({ pool: rounds.snapshot(), curriculum, order: order.snapshot() }),
    async next(step): Promise<Batch> {
      const round = await rounds.next();
      const held = round.groups.map(scheduled);
      const groups = await Promise.all(
        applyBudgets(held).map(async (budgeted, i) => {
          const group = at(round.groups, i);
          const advantages = await rule.of(
            budgeted.map(({ budgetedReward }) => budgetedReward),
            group,
          );
          const attempts = budgeted.map((attempt, j) => ({ ...attempt, advantage: advantages[j] ?? null }));
          return { ...group, attempts, hasNoAdvantage: advantages.every((advantage) => !advantage) };
        }),
      );
      for (const { task, hasNoAdvantage } of groups) if (!hasNoAdvantage) order.noteSignal(task);
      const fresh = groups.filter(({ index }) => !order.isRevisit(index)).flatMap(({ attempts }) => attempts);
      const all = groups.flatMap(({ attempts }) => attempts);
      const overBudgetGroupShare = overBudgetShare(held);
      const metrics = {
        ...round.metrics,
        flatGroupShare: shareOf(groups, ({ hasNoAdvantage }) => hasNoAdvantage),
        // Revisits are the harder tasks, and would hide progress.
        ...(!isUngraded(fresh) && { reward: gradedMean(fresh.map(({ reward }) => reward)) }),
        revisitedShare: shareOf(groups, ({ index }) => order.isRevisit(index)),
        ungradedShare: shareOf(all, ({ reward }) => reward === null),
        ...domain.judge?.takeMetrics(),
        ...(curriculum && {
          multiplier: curriculum.multiplier,
          budgetedReward: gradedMean(all.map(({ budgetedReward }) => budgetedReward)),
          overBudgetShare: shareOf(held.flat(), isOverBudget),
          ...(all.some(isCorrect) && { correctOverBudgetShare: shareOf(held.flat().filter(isCorrect), isOverBudget) }),
          penalizedShare: shareOf(all.filter(isCorrect), isOverBudget),
          overBudgetGroupShare,
        }),
      };
      if (step < IDLE_STEPS_TO_WARN && metrics.flatGroupShare === 1 && ++idleSteps === IDLE_STEPS_TO_WARN) {
        const message =
          `${id}: in its first ${idleSteps} steps no attempt did better than another at the same task, so nothing is ` +
          `being learned. Check the answers, the grader and rollouts.maxTokens against the replies in ${trajectoryLog(id)}.`;
        run.emit({ type: 'warning', message });
      }
      curriculum &&= advanceCurriculum(curriculum, overBudgetGroupShare);

      const trained = groups.flatMap(({ attempts, hasNoAdvantage }) =>
        hasNoAdvantage && rl.dropFlatGroups ? [] : attempts,
      );
      const rows = trained.flatMap(({ advantage, trajectory }) => {
        if (advantage === null) return [];
        const objective = { advantage, temperature, ratioBounds, logRatioPenalty };
        return trajectory.spans.map((span) => ({
          ...policyRow(span, objective),
          ...provenanceOf(span, trajectory, cache),
        }));
      });
      const logged = groups.map((group) => ({
        ...logLineOf(group),
        budget: budgets.get(group.task),
        multiplier: curriculum && (group.attempts[0]?.multiplier ?? metrics.multiplier),
        scheduledMultiplier: metrics.multiplier,
        attempts: group.attempts.map(({ reward, budgetedReward, used, advantage, trajectory }) => ({
          reward,
          budgetedReward: curriculum && budgetedReward,
          used,
          advantage,
          trajectory,
        })),
      }));
      return { rows, metrics, groups: logged };
    },
  };
}
