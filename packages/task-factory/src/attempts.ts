import {
  type ChatModel,
  type Environment,
  OutageError,
  type Reward,
  type Task,
  type ToolSpec,
  type Trajectory,
} from '@temperkit/core';
import { type AgentOptions, runAgent } from '@temperkit/environments';
import { inOrder, range } from './batch.ts';
import { complete, RefusedPrompt, requestSeed } from './requests.ts';

export interface SamplingOptions extends Pick<AgentOptions, 'limits' | 'sampling' | 'modules' | 'skills' | 'tools'> {
  /** One for all attempts, or a function that makes one for each, such as a `scriptedAgent`. */
  model: ChatModel | ((task: Task) => ChatModel);
  environment: Environment;
  /** The harness, or a function that chooses one for each task. Default `minimal`. */
  config?: AgentOptions['config'] | ((task: Task) => AgentOptions['config']);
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
  /** What failed, if the attempt was lost to its model's server, its sandbox or its grader. */
  outage?: Error;
}

/** An outage that may pass, as a refused prompt will not. */
export const passingOutageIn = (group: readonly GradedAttempt[]): Error | undefined =>
  group.find(({ outage }) => outage && !(outage instanceof RefusedPrompt))?.outage;

async function attempt(task: Task, sample: number, options: SamplingOptions): Promise<GradedAttempt> {
  const model = typeof options.model === 'function' ? options.model(task) : options.model;
  const { environment, seed = 0, config, limits, sampling, modules, skills, tools: extra, signal } = options;
  let tools: readonly ToolSpec[] | undefined;
  let outage: Error | undefined;
  let turn = 0;
  const trajectory = await runAgent({
    ...{ environment, task, limits, sampling, modules, skills, tools: extra, signal },
    config: typeof config === 'function' ? config(task) : config,
    model: {
      complete(request) {
        tools ??= request.tools;
        return complete(model, { ...request, seed: requestSeed(seed, task.id, sample, turn++) });
      },
    },
    onOutage(error) {
      outage = error;
    },
  });
  return { trajectory, tools: tools ?? [], reward: null, outage };
}

/** A group of attempts at one task, graded together. */
export async function sampleGroup(task: Task, options: SamplingOptions): Promise<GradedAttempt[]> {
  const { environment, samples = 4, signal } = options;
  const group: GradedAttempt[] = [];
  for await (const one of inOrder(range(0, samples), (sample) => attempt(task, sample, options))) group.push(one);
  const ended = group.filter(({ outage }) => !outage);
  try {
    const trajectories = ended.map(({ trajectory }) => trajectory);
    const rewards = ended.length > 0 ? await environment.grade(task, trajectories, { signal }) : [];
    for (const [index, one] of ended.entries()) one.reward = rewards[index] ?? null;
  } catch (error) {
    if (!OutageError.is(error)) throw error;
    for (const one of ended) one.outage = error;
  }
  // A grader that was interrupted may have given up on attempts that it could have graded.
  signal?.throwIfAborted();
  return group;
}
