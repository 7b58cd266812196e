import { type ChatModel, type ChatRequest, InputError, messageOf, type Task } from '@temperkit/core';
import { type AgentScript, scriptedAgent } from '@temperkit/environments/testing';
import { contentOf, importUserModule } from '../../settings/user-module.ts';

/** Yields an attempt's calls, reads their results, and returns its reply. `first` is the request as the harness made it. */
export type Solver = (task: Task, first: ChatRequest) => ReturnType<AgentScript>;

/** `synthesize.solver`, as a model for each attempt. */
export async function loadSolver(file: string): Promise<{ identity: string; modelFor(task: Task): ChatModel }> {
  const { default: solve } = await importUserModule(file);
  if (typeof solve !== 'function') {
    throw new InputError(`${file}: a solver's default export is a generator function, as in function* (task) { … }.`);
  }
  return {
    identity: (await contentOf(file)).content,
    modelFor: (task) =>
      scriptedAgent(async function* (first) {
        try {
          return yield* (solve as Solver)(task, first);
        } catch (cause) {
          throw new InputError(`${file}: the solver failed on task ${task.id}: ${messageOf(cause)}`, { cause });
        }
      }),
  };
}
