/** Runs whose reward and environment call hooks that a test can break. */

import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import type { Task } from '@temperkit/core';
import type { RunEvent } from '../results/events.ts';
import { type RunOptions, runRecipe } from '../run/run.ts';
import { createTableRuntime } from './table-runtime.ts';
import { startWorker } from './workers.ts';
import { createWorld, writeModel } from './world.ts';

const REWARD = `export default async ({ task, reply }) => {
  await faultHooks.reward?.(task);
  return Number(reply === task.answer);
};`;

const ENVIRONMENT = `export default {
  async open(task, context) {
    const own = await faultHooks.open?.(task, context);
    const call = (name) => async () => (await faultHooks[name]?.(task, own)) ?? null;
    return { tools: [], snapshot: call('snapshot'), close: call('close') };
  },
  async grade(task, attempts) {
    await faultHooks.grade?.(task, attempts);
    return attempts.map((_, i) => i % 2);
  },
};`;

type IsDue = (event: RunEvent) => boolean;
type Options = Partial<RunOptions> & { onWorkers?: boolean };

export const never = () => new Promise(() => {});
export const SHORT_DEADLINE = 'domains.zoo.timeoutMs=200';
/** Those of `withWorlds`. */
export const ALL_STEPS = [1, 2, 3, 4, 5].map((step) => `rl-zoo ${step}`);

export const atStep =
  (step: number, stage = 'rl'): IsDue =>
  (event) =>
    event.type === 'step' && event.step === step && event.stage.startsWith(stage);

export async function createFaults(parent: string) {
  const world = await createWorld(parent);
  await writeModel(world.path('model'), { contextLength: 4096 });
  await writeFile(world.path('reward.ts'), REWARD);
  await writeFile(world.path('environment.ts'), ENVIRONMENT);
  const hooks: Record<string, ((task: Task) => unknown) | undefined> = {};
  Object.assign(globalThis, { faultHooks: hooks });
  const out = world.path(randomUUID());

  /** Runs or resumes. It returns the error in place of throwing it, and the steps taken as `STAGE STEP`. */
  async function run(set: string[], { onWorkers, onEvent, ...options }: Options = {}) {
    const recipe = world.recipe('checkpoints={}', ...set);
    const dispatcher = onWorkers ? await startWorker(recipe, createTableRuntime()) : undefined;
    const [steps, warnings]: [string[], string[]] = [[], []];
    const listen = (event: RunEvent): void => {
      if (event.type === 'step') steps.push(`${event.stage} ${event.step}`);
      if (event.type === 'warning') warnings.push(event.message);
      onEvent?.(event);
    };
    const running = runRecipe({ recipe, runtime: createTableRuntime(), out, dispatcher, onEvent: listen, ...options });
    const error = await running.then(
      () => undefined,
      (thrown: Error) => thrown,
    );
    await dispatcher?.close();
    return { error, steps, warnings };
  }

  /** Once an event passes `isDue`, the next call of a hook does `fault`. The result's `task` is the one that met it. */
  async function runInto(
    hook: string,
    fault: (controller: AbortController) => unknown,
    isDue: IsDue,
    set: string[],
    options: Options = {},
  ) {
    const controller = new AbortController();
    let task: string | undefined;
    const breakOnce = ({ id }: Task): unknown => {
      hooks[hook] = undefined;
      task = id;
      return fault(controller);
    };
    const onEvent = (event: RunEvent): void => {
      if (isDue(event) && !task) hooks[hook] = breakOnce;
      options.onEvent?.(event);
    };
    return { ...(await run(set, { signal: controller.signal, ...options, onEvent })), task };
  }

  return {
    ...{ out, hooks, run, runInto },
    /** Budgets, RL with validation, distillation and evaluation, under the hook `reward`. */
    withReward: (...set: string[]) => [
      ...['domains.zoo.verifier=', `domains.zoo.reward=${world.path('reward.ts')}`, 'sft.epochs=2', 'rl.efforts.max='],
      ...['rollouts={groups: 2, groupSize: 4, maxTokens: 12}', 'rl.dropFlatGroups=false', 'mopd.sft.steps=0'],
      ...['eval={base: false, greedy: false, tasks: 3}', ...set],
    ],
    /** RL alone, under the hooks `open`, `snapshot`, `close` and `grade`. */
    withWorlds: (...set: string[]) => [
      `domains={zoo: {environment: ${world.path('environment.ts')}, train: ${world.path('train.jsonl')}, harness: minimal}}`,
      ...['sft=', 'mopd=', 'rl={steps: 5}', 'rollouts={groups: 2, groupSize: 2, maxTokens: 4}', 'eval.split=none'],
      ...set,
    ],
  };
}
