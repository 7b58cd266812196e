import { InputError, type Json, type Reward, type Task } from '@temperkit/core';
import { defineTool, type ToolWith } from '@temperkit/harness';
import type { z } from 'zod';
import { type RewardInput, rewardEnvironment } from './own-reward.ts';
import { reasonOf } from './parse.ts';
import { type WorldEnvironment, worldOf } from './verifier.ts';

export interface StateContext<State> {
  /** Change it in place. A call that throws changes nothing. */
  state: State;
  task: Task;
  signal?: AbortSignal;
}

/** `defineTool`, with the environment's state in the context. */
export type StateToolMaker<State> = <Schema extends z.ZodType>(definition: {
  name: string;
  description: string;
  parameters: Schema;
  run(args: z.output<Schema>, context: StateContext<State>): unknown;
}) => ToolWith<StateContext<State>>;

export interface WorldDefinition<State extends object> {
  /** Added to the task's last user message. */
  instructions?(task: Task): string;
  /** A task's first state, as plain JSON. Throw to refuse the task. */
  setup(task: Task): State;
  tools(tool: StateToolMaker<State>): readonly ToolWith<StateContext<State>>[];
  /** Asked when the agent has replied. Text carries the attempt on, as the user's next message. */
  followUp?(context: StateContext<State>): string | undefined | Promise<string | undefined>;
}

export interface EnvironmentDefinition<State extends object> extends WorldDefinition<State> {
  /** A finite number from the final state, or `null` to leave the attempt out. */
  reward(input: RewardInput & { state: State }): Reward | Promise<Reward>;
}

/** An environment whose whole world is one JSON value: tools change it, and the reward reads what they left. */
export function defineEnvironment<State extends object>(definition: EnvironmentDefinition<State>): WorldEnvironment {
  requireFunctions(definition, ['reward']);
  const { grade } = rewardEnvironment((input) =>
    definition.reward({ ...input, state: worldOf(input.task, input.trajectory) as State }),
  );
  return { ...defineWorld(definition), grade };
}

function requireFunctions(definition: object, names: readonly string[]): void {
  const missing = names.find((name) => typeof Reflect.get(Object(definition), name) !== 'function');
  if (missing) throw new InputError(`An environment's definition needs a function named "${missing}".`);
}

/** All of `defineEnvironment` but the reward, for a `grade` that compares a group. Each trajectory's `world` is its state. */
export function defineWorld<State extends object>(definition: WorldDefinition<State>): Omit<WorldEnvironment, 'grade'> {
  requireFunctions(definition, ['setup', 'tools']);
  const tools = definition.tools(defineTool);
  return {
    instructions: definition.instructions?.bind(definition),
    check: (task) => void firstState(definition, task),
    async open(task, { snapshot } = {}) {
      let state = snapshot === undefined ? firstState(definition, task) : (snapshot as State);
      // Work is done on a copy, so that a call which fails, or outlives its deadline, leaves no half of a change.
      async function change<T>(work: (context: StateContext<State>) => T, signal?: AbortSignal): Promise<Awaited<T>> {
        const context = { state: structuredClone(state), task, signal };
        const result = await work(context);
        signal?.throwIfAborted();
        state = plainJson(context.state, task);
        return result;
      }
      return {
        tools: tools.map(({ spec, run }) => ({
          spec,
          run: (args, { signal }) => change((context) => run(args, context), signal),
        })),
        followUp: () => change((context) => definition.followUp?.(context)),
        snapshot: async () => structuredClone(state) as Json,
        close: async () => undefined,
      };
    },
  };
}

/** A copy as a saved run would restore it. What JSON would silently lose is refused. */
function plainJson<State>(state: State, { id }: Task): State {
  const text = JSON.stringify(state, function (this: Record<string, unknown>, key, value: unknown) {
    const original = this[key];
    const kind = typeof original === 'number' && !Number.isFinite(original) ? String(original) : lostKind(original);
    if (!kind) return value;
    throw new InputError(`Task "${id}": the state${key && `'s "${key}"`} is ${kind}, which JSON cannot hold.`);
  });
  if (text === undefined) throw new InputError(`Task "${id}": setup returned nothing. Return the first state.`);
  return JSON.parse(text);
}

function lostKind(value: unknown): string | undefined {
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  return /^(Object|Array|String|Number|Boolean|Null|Undefined)$/.test(kind) ? undefined : `a ${kind}`;
}

function firstState<State extends object>(definition: WorldDefinition<State>, task: Task): State {
  try {
    return plainJson(definition.setup(task), task);
  } catch (cause) {
    if (InputError.is(cause)) throw cause;
    throw new InputError(`Task "${task.id}" could not be set up: ${reasonOf(cause)}`, { cause });
  }
}
