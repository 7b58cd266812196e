import type { TrainingSpan } from '@temperkit/chat';
import { deriveSeed, draw, type Effort, onDemand, type Task } from '@temperkit/core';
import { measure } from '@temperkit/rollouts';
import type { RunContext } from '@temperkit/trainer';
import type { RecipeDomain, TaskSet } from '../../domains/domain.ts';
import { checksOnly } from '../../judge/domain-judge.ts';
import type { Inputs } from '../shared/stage.ts';

/** A given teacher has no log to take trajectories from. These are its greedy attempts that end properly and are not wrong. */
export async function demonstrationsOf(
  { recipe, format, emit }: Inputs,
  { runtime, signal }: RunContext,
  { base, domain, set, effort }: { base: string; domain: RecipeDomain; set: TaskSet; effort: Effort | null },
  limit: number,
): Promise<TrainingSpan[]> {
  const seed = deriveSeed(recipe.seed, 'demonstrations', domain.name, effort ?? '');
  const tasks = draw(set.tasks, limit, seed);
  const found = new Map<Task, TrainingSpan[]>();
  const label = [domain.name, effort].filter(Boolean).join(' ');
  const sampler = onDemand(runtime, { base });
  const checked = checksOnly(domain);
  await measure({
    ...{ sampler, format, tasks, effort, seed, signal, size: 1 },
    domain: checked,
    allowUngraded: true,
    sampling: { temperature: 0, maxTokens: recipe.rollouts.maxTokens },
    onProgress: (progress) => emit({ type: 'progress', activity: 'demonstrations', label, ...progress }),
    onGraded(task, { attempts }) {
      const good = attempts.filter(
        ({ reward, trajectory }) =>
          (!checked.environment || domain.isCorrect(reward)) && trajectory.stopReason === 'stop',
      );
      found.set(
        task,
        good.flatMap(({ trajectory }) => trajectory.spans),
      );
    },
  }).finally(sampler.close);
  const spans = tasks.flatMap((task) => found.get(task) ?? []);
  if (spans.length === 0)
    emit({ type: 'warning', message: `The teacher solved no task of ${label}, so the warm-up has no example of it.` });
  return spans;
}
