/** An environment whose calls cannot hold a run up for good, nor fail without naming their task. */

import type { Environment, Task, Tool, World } from '@temperkit/core';
import { traced } from '@temperkit/core/node';
import { type DeadlineOptions, Deadlines } from './deadlines.ts';
import { membersOf } from './members.ts';

export interface GuardOptions extends DeadlineOptions {
  /** What messages call the environment. */
  name: string;
  /** For calls that have no signal of their own. */
  signal?: AbortSignal;
  /** Whether the group with this signal is waiting for a judge, whose time is not the environment's. */
  isDeciding?(signal: AbortSignal | undefined): boolean;
}

export function guardEnvironment(environment: Environment, options: GuardOptions): Environment {
  const { name: owner, signal: stopping, isDeciding, ...limit } = options;
  const { warn } = limit;
  const [grading, worlds] = [new Deadlines(limit), new Deadlines(limit)];
  const nameOf = (what: string, { id }: Task): string => `${owner}: ${what} of task "${id}"`;
  const { grade, open, tools, ...members } = membersOf(environment);
  /** Work that a later call may be queued behind: a group that waits for the judge, and a world that holds a slot. */
  const groups = new Set<{ wave: number; signal: AbortSignal | undefined }>();
  const openWorlds = new Set<{ wave: number }>();
  const lateTools = new Set<string>();

  /** The harness keeps a tool's deadline, and tells only the model: its arguments may be what made the tool slow. */
  function guardTool(tool: Tool, task: Task): Tool {
    const name = nameOf(`the tool ${tool.spec.function.name}`, task);
    const warnIfLate = (reason: unknown): void => {
      if (!(reason instanceof Error && reason.name === 'TimeoutError') || lateTools.has(tool.spec.function.name))
        return;
      lateTools.add(tool.spec.function.name);
      warn(`${name} did not return within harness.limits.toolTimeoutMs. The model reads that as the tool's error.`);
    };
    return {
      spec: tool.spec,
      run(args, context) {
        context.signal?.addEventListener('abort', () => warnIfLate(context.signal?.reason));
        return traced(name, () => tool.run(args, context));
      },
    };
  }

  function guardWorld(world: World, task: Task, wave: number, signal: AbortSignal | undefined): World {
    const slot = { wave };
    openWorlds.add(slot);
    const call = <T>(what: string, work: () => Promise<T>) => worlds.run({ name: nameOf(what, task), signal }, work);
    const followUp = world.followUp?.bind(world);
    return {
      tools: (world.tools ?? []).map((tool) => guardTool(tool, task)),
      sandbox: world.sandbox,
      followUp: followUp && (() => call('the follow-up', followUp)),
      snapshot: () => call('the snapshot of a world', () => world.snapshot()),
      close: () => call('closing a world', () => world.close()).finally(() => openWorlds.delete(slot)),
    };
  }

  return {
    ...members,
    tools: tools && ((task) => tools(task).map((tool) => guardTool(tool, task))),
    async grade(task, attempts, context) {
      const group = { wave: grading.wave, signal: context?.signal };
      const isWaiting = () => [...groups].some(({ wave, signal }) => wave <= group.wave && isDeciding?.(signal));
      const options = { name: nameOf('the grading', task), signal: group.signal ?? stopping, isWaiting };
      groups.add(group);
      return grading.run(options, () => grade(task, attempts, context)).finally(() => groups.delete(group));
    },
    open:
      open &&
      (async (task, context) => {
        const { wave } = worlds;
        const signal = context?.signal ?? stopping;
        const isWaiting = () => [...openWorlds].some((other) => other.wave <= wave);
        let opening: Promise<World> | undefined;
        const begin = (): Promise<World> => {
          opening = Promise.resolve(open(task, context));
          return opening;
        };
        try {
          const world = await worlds.run({ name: nameOf('opening a world', task), signal, isWaiting }, begin);
          return world && guardWorld(world, task, wave, signal);
        } catch (error) {
          // It may yet come, and nothing else would close it.
          opening?.then((late) => late.close()).catch(() => undefined);
          throw error;
        }
      }),
  };
}
