import {
  type ChatModel,
  deriveSeed,
  type Environment,
  type Reward,
  type Task,
  type ToolSpec,
  type Trajectory,
} from '@temperkit/core';
import { type AgentOptions, runAgent } from '@temperkit/environments';
import { inOrder, range } from './batch.ts';

export interface SamplingOptions extends Pick<AgentOptions, 'config' | 'limits' | 'sampling'> {
  model: ChatModel;
  environment: Environment;
  /** Attempts at a task, which run at once. Default 4. */
  samples?: number;
  seed?: number;
  signal?: AbortSignal;
}

export interface GradedAttempt {
  trajectory: Trajectory;
  /** As the model was offered them. */
  tools: readonly ToolSpec[];
  reward: Reward;
}

/** Some servers take no seed beyond 32 bits. */
export const requestSeed = (...parts: (number | string)[]): number => deriveSeed(...parts) % 2 ** 31;

/** A group of attempts at one task, graded together. */
export async function sampleGroup(task: Task, options: SamplingOptions): Promise<GradedAttempt[]> {
  const { model, environment, samples = 4, seed = 0, config, limits, sampling, signal } = options;
  async function attempt(sample: number): Promise<Omit<GradedAttempt, 'reward'>> {
    let tools: readonly ToolSpec[] | undefined;
    let turn = 0;
    const seeded: ChatModel = {
      complete(request) {
        tools ??= request.tools;
        return model.complete({ ...request, seed: requestSeed(seed, task.id, sample, turn++) });
      },
    };
    const trajectory = await runAgent({ environment, task, model: seeded, config, limits, sampling, signal });
    return { trajectory, tools: tools ?? [] };
  }
  const group: Omit<GradedAttempt, 'reward'>[] = [];
  for await (const one of inOrder(range(0, samples), attempt)) group.push(one);
  const trajectories = group.map(({ trajectory }) => trajectory);
  const rewards = await environment.grade(task, trajectories, { signal });
  return group.map((one, index) => ({ ...one, reward: rewards[index] ?? null }));
}
