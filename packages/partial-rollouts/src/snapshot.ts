import { InputError, messageOf, parseInput } from '@temperkit/core';
import { z } from 'zod';

export type AttemptRecord<State, Result> =
  | { status: 'new' }
  | { status: 'paused'; state: State | undefined }
  | { status: 'done'; result: Result }
  | { status: 'failed'; error: string };

/** Tasks are named by their index and read again on restore, so they need not be JSON. */
export interface Snapshot<State, Result> {
  formatVersion: 1;
  taken: number;
  /** `rounds` counts those that the group has been in, if any. */
  groups: { taskIndex: number; rounds?: number; attempts: AttemptRecord<State, Result>[] }[];
}

const attemptSchema = z.discriminatedUnion('status', [
  z.object({ status: z.literal('new') }),
  z.object({ status: z.literal('paused'), state: z.unknown().optional() }),
  z.object({ status: z.literal('done'), result: z.unknown().optional() }),
  z.object({ status: z.literal('failed'), error: z.string() }),
]);

const snapshotSchema = z
  .object({
    formatVersion: z.literal(1),
    taken: z.int().nonnegative(),
    groups: z.array(
      z.object({
        taskIndex: z.int().nonnegative(),
        rounds: z.int().nonnegative().optional(),
        attempts: z.array(attemptSchema),
      }),
    ),
  })
  .refine(
    ({ taken, groups }) => groups.every(({ taskIndex }, i) => taskIndex < (groups[i + 1]?.taskIndex ?? taken)),
    'groups must be in task order, and among the tasks taken',
  );

/** A deep copy through JSON, so that jobs which change their state in place cannot change what was saved. */
export function writeSnapshot<State, Result>(snapshot: Snapshot<State, Result>): unknown {
  try {
    return JSON.parse(JSON.stringify(snapshot));
  } catch (cause) {
    throw new InputError(`The pool cannot be saved: ${messageOf(cause)}. Return only JSON from run.`, { cause });
  }
}

export function readSnapshot<State, Result>(value: unknown, groupSize: number): Snapshot<State, Result> {
  const snapshot = parseInput(snapshotSchema, value, "restore is not a pool's snapshot in a known format");
  const other = snapshot.groups.find(({ attempts }) => attempts.length !== groupSize);
  if (other) {
    const saved = other.attempts.length;
    throw new InputError(`restore holds groups of ${saved}, but groupSize is ${groupSize}. Set it back to ${saved}.`);
  }
  // States and results are the caller's own, and the pool never looks inside them.
  return structuredClone(snapshot) as Snapshot<State, Result>;
}
