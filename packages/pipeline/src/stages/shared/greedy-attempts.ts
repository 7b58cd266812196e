import type { TrainingSpan } from '@temperkit/chat';
import { deriveSeed, draw, type Effort, onDemand, type Task } from '@temperkit/core';
import { measure } from '@temperkit/rollouts';
import type { RunContext } from '@temperkit/trainer';
import type { RecipeDomain, TaskSet } from '../../domains/domain.ts';
import { checksOnly } from '../../judge/domain-judge.ts';
import type { GivenTeacher, Inputs } from './stage.ts';

export interface GreedyAttempt {
  spans: readonly TrainingSpan[];
  /** It ended properly, and is not wrong. */
  isGood: boolean;
}

/** What a given model makes of up to `limit` tasks. Unlike an expert, it has no log to take trajectories from. */
export async function greedyAttempts(
  { recipe, format, emit }: Inputs,
  { runtime, signal }: Pick<RunContext, 'runtime' | 'signal'>,
  {
    base,
    quantize,
    domain,
    set,
    effort,
  }: Pick<GivenTeacher, 'base' | 'quantize'> & { domain: RecipeDomain; set: TaskSet; effort: Effort | null },
  limit: number,
): Promise<GreedyAttempt[]> {
  const seed = deriveSeed(recipe.seed, 'demonstrations', domain.name, effort ?? '');
  const tasks = draw(set.tasks, limit, seed);
  const found = new Map<Task, GreedyAttempt[]>();
  const label = [domain.name, effort].filter(Boolean).join(' ');
  const sampler = onDemand(runtime, { base, quantize });
  const checked = checksOnly(domain);
  await measure({
    ...{ sampler, format, tasks, effort, seed, signal, size: 1 },
    domain: checked,
    allowUngraded: true,
    sampling: { temperature: 0, maxTokens: recipe.rollouts.maxTokens },
    onProgress: (progress) => emit({ type: 'progress', activity: 'demonstrations', label, ...progress }),
    onGraded(task, { attempts }) {
      const own = attempts.map(({ reward, trajectory: { spans, stopReason } }) => ({
        spans,
        isGood: (!checked.environment || domain.isCorrect(reward)) && stopReason === 'stop',
      }));
      found.set(task, own);
    },
  }).finally(sampler.close);
  return tasks.flatMap((task) => found.get(task) ?? []);
}
