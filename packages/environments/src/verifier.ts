import { type Environment, InputError, type Json, type Task, type Trajectory } from '@temperkit/core';
import { finalReply } from './reply.ts';

/** An environment that can always say up front whether a task is gradable. */
export type Verifier = Environment & Required<Pick<Environment, 'check'>>;

/** A verifier whose attempts act on a world. */
export type WorldEnvironment = Verifier & Required<Pick<Environment, 'open'>>;

export function worldOf({ id }: Task, { world }: Trajectory): Json {
  if (world !== undefined) return world;
  throw new InputError(`An attempt at task "${id}" has no final state to grade. Run it with runAgent or an episode.`);
}

/**
 * Scores 1 for a right final reply and 0 for a wrong or missing one. `testFor` throws if the task is ungradable.
 * A reply that was cut off is wrong: its `5` may be the start of `50`.
 * An attempt that ended in an error says nothing about the model, so it is left ungraded.
 */
export function createVerifier(testFor: (task: Task) => (reply: string) => boolean): Verifier {
  return {
    check(task) {
      testFor(task);
    },
    async grade(task, attempts) {
      const isRight = testFor(task);
      return attempts.map((attempt) => {
        if (attempt.stopReason === 'error') return null;
        if (attempt.stopReason === 'length' || attempt.stopReason === 'context') return 0;
        const reply = finalReply(attempt);
        return reply.trim() !== '' && isRight(reply) ? 1 : 0;
      });
    },
  };
}

export function requireAnswer({ id, answer, metadata = {} }: Task, otherFix = ''): string {
  if (answer?.trim()) return answer;
  const columns = Object.keys(metadata);
  const found = columns.length > 0 ? ` (its other columns: ${columns.join(', ')})` : '';
  throw new InputError(
    `Task "${id}" has no answer to grade against${found}. Add one, or name its column with answer=COLUMN.${otherFix}`,
  );
}
