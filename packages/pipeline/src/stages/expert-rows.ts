import {
  advanceCurriculum,
  applyBudgets,
  type Curriculum,
  isOverBudget,
  overBudgetShare,
  startCurriculum,
} from '@temperkit/budget-control';
import { at, deriveSeed, type Effort, endlessly, gradedMean, type Model, shareOf } from '@temperkit/core';
import { groupAdvantages, policyRow } from '@temperkit/rl';
import { agentMetrics, circumstancesOf } from '../agents/metrics.ts';
import { lengthsOf } from '../evaluation/lengths.ts';
import type { Emit } from '../events.ts';
import { trajectoryLog } from '../folder/logs.ts';
import type { RunFolder } from '../folder/run-folder.ts';
import { judged } from '../judge/domain-judge.ts';
import type { ExpertSettings } from '../recipe/efforts.ts';
import { isMostlyLost, isUngraded, outcomeOf, watchGrading } from '../rollouts/grading.ts';
import type { Assignment, GradedGroup } from '../rollouts/rounds.ts';
import { provenanceOf } from '../rollouts/versions.ts';
import type { Spread } from '../spread/jobs.ts';
import { roundsFor } from '../spread/rounds.ts';
import type { Batch, RowSource } from '../training/stage.ts';
import { type Budgets, type Course, taskOrderSeed, underBudget } from './yardsticks.ts';

interface Snapshot {
  pool?: unknown;
  curriculum?: Curriculum;
}

export interface ExpertRowsOptions {
  id: string;
  course: Course;
  effort: Effort | null;
  multiplier: ExpertSettings['multiplier'];
  budgets: Budgets;
  sampler: Model;
  snapshot: unknown;
  signal: AbortSignal | undefined;
  emit: Emit;
  spread: Spread | undefined;
  folder: RunFolder;
}

/** A stage that opens with this many steps of flat groups most likely has a broken reward. */
const FLAT_STEPS_TO_WARN = 3;

/** Group RL: sample, grade, apply the budget, and train each attempt on how it did against its group. */
export function expertRows({
  id,
  course,
  effort,
  multiplier,
  budgets,
  sampler,
  snapshot,
  signal,
  emit,
  spread,
  folder,
}: ExpertRowsOptions): RowSource {
  const { inputs, rl, train } = course;
  const domain = judged(course.domain, { purpose: 'rank', label: id });
  const { rollouts, seed } = inputs.recipe;
  const { ratioBounds, logRatioPenalty, maxOverBudgetShare } = rl;
  const start = {
    curriculum: multiplier && startCurriculum({ ...multiplier, steps: rl.annealSteps, maxOverBudgetShare }),
  };
  // The snapshot is this function's own, and the pool and the curriculum each check their part of it.
  let { pool: restore, curriculum }: Snapshot = (snapshot as Snapshot | undefined) ?? start;
  // For each of the latest groups, whether it went ungraded. It is not saved, so a mended grader gets a fresh start.
  let ungraded: boolean[] = [];

  // An expert is never told its effort: the budget alone shapes it.
  function* assignments(): Generator<Assignment> {
    const tasks = endlessly(train.tasks, taskOrderSeed(course));
    for (const task of tasks) yield { domain, task, effort: null, primedAs: effort };
  }
  const { format } = inputs;
  const rounds = roundsFor(spread, {
    sampler,
    format,
    assignments: assignments(),
    rollouts,
    seed: deriveSeed(seed, id),
    restore,
    signal,
    folder,
  });

  const scheduled = ({ task, attempts }: GradedGroup) =>
    underBudget(attempts, budgets, task, curriculum?.multiplier).map((attempt) => ({
      ...attempt,
      correct: domain.isCorrect(attempt.reward),
    }));

  let flatSteps = 0;
  return {
    snapshot: (): Snapshot => ({ pool: rounds.snapshot(), curriculum }),
    settle: rounds.settle,
    close: rounds.close,
    async next(step): Promise<Batch> {
      const round = await rounds.next();
      const held = round.groups.map(scheduled);
      const groups = applyBudgets(held).map((budgeted, i) => {
        const advantages = groupAdvantages(budgeted.map(({ budgetedReward }) => budgetedReward));
        const attempts = budgeted.map((attempt, j) => ({ ...attempt, advantage: advantages[j] ?? null }));
        return { ...at(round.groups, i), attempts, isFlat: advantages.every((advantage) => !advantage) };
      });
      ungraded = watchGrading(
        domain,
        ungraded,
        groups.map((group) => isUngraded(group.attempts) || isMostlyLost(group)),
      );
      const all = groups.flatMap(({ attempts }) => attempts);
      const overBudgetGroupShare = overBudgetShare(held);
      const metrics = {
        reward: gradedMean(all.map(({ reward }) => reward)),
        ...lengthsOf(all.map(outcomeOf)),
        flatGroupShare: shareOf(groups, ({ isFlat }) => isFlat),
        ungradedShare: shareOf(all, ({ reward }) => reward === null),
        ...agentMetrics(groups),
        ...round.metrics,
        ...domain.judge?.takeMetrics(),
        ...(curriculum && {
          multiplier: curriculum.multiplier,
          budgetedReward: gradedMean(all.map(({ budgetedReward }) => budgetedReward)),
          overBudgetShare: shareOf(held.flat(), isOverBudget),
          penalizedShare: shareOf(
            all.filter(({ correct }) => correct),
            isOverBudget,
          ),
          overBudgetGroupShare,
        }),
      };
      if (step < FLAT_STEPS_TO_WARN && metrics.flatGroupShare === 1 && ++flatSteps === FLAT_STEPS_TO_WARN) {
        const message =
          `${id}: in its first ${flatSteps} steps no attempt did better than another at the same task, so nothing is ` +
          `being learned. Check the answers, the grader and rollouts.maxTokens against the replies in ${trajectoryLog(id)}.`;
        emit({ type: 'warning', message });
      }
      curriculum &&= advanceCurriculum(curriculum, overBudgetGroupShare);

      const trained = groups.flatMap(({ attempts, isFlat }) => (isFlat && rl.dropFlatGroups ? [] : attempts));
      const rows = trained.flatMap(({ advantage, trajectory }) => {
        if (advantage === null) return [];
        const options = { advantage, temperature: rollouts.temperature, ratioBounds, logRatioPenalty };
        return trajectory.spans.map((span) => ({
          row: policyRow(span, options),
          ...provenanceOf(span, trajectory, rollouts),
        }));
      });
      const logged = groups.map(({ task, attempts, ...group }) => ({
        domain: domain.name,
        task: task.id,
        budget: budgets.get(task),
        multiplier: curriculum && (attempts[0]?.multiplier ?? metrics.multiplier),
        ...circumstancesOf(group),
        attempts: attempts.map(({ reward, used, advantage, trajectory }) => ({ reward, used, advantage, trajectory })),
      }));
      return { rows, metrics, groups: logged };
    },
  };
}
