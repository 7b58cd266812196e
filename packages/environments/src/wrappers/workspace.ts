import type { Environment, Json, Trajectory } from '@temperkit/core';
import { createSandbox, type SandboxSettings } from '@temperkit/sandbox';
import { membersOf } from './members.ts';

type Saved = { own?: Json; workspace?: Json };

/** Gives each attempt an empty sandbox, unless its world has one. The grader sees only the environment's own world. */
export function withWorkspace(environment: Environment, settings: SandboxSettings): Environment {
  const unwrapped = (attempt: Trajectory): Trajectory => ({ ...attempt, world: (attempt.world as Saved).own });
  return {
    ...membersOf(environment),
    grade: (task, attempts, context) => environment.grade(task, attempts.map(unwrapped), context),
    async open(task, { snapshot, signal } = {}) {
      const saved = (snapshot ?? {}) as Saved;
      const world = await environment.open?.(task, { snapshot: saved.own, signal });
      const workspace = world?.sandbox
        ? undefined
        : await createSandbox({ ...settings, snapshot: saved.workspace }).catch(async (error: unknown) => {
            await world?.close();
            throw error;
          });
      return {
        tools: world?.tools ?? [],
        sandbox: world?.sandbox ?? workspace,
        followUp: world?.followUp?.bind(world),
        snapshot: async () => ({
          ...(world && { own: await world.snapshot() }),
          ...(workspace && { workspace: await workspace.snapshot() }),
        }),
        close: async () => void (await Promise.all([world?.close(), workspace?.close()])),
      };
    },
  };
}
