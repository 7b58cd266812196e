import { InputError } from '@temperkit/core';
import { z } from 'zod';

/** `setTimeout` fires at once beyond this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const unlimited = z.literal(Number.POSITIVE_INFINITY);
const milliseconds = z.union([z.number().nonnegative().max(MAX_TIMER_MS), unlimited]);

const settingsSchema = z.object({
  groups: z.int().positive(),
  groupSize: z.int().positive(),
  lambda: z.number().positive().max(1),
  concurrency: z.union([z.int().positive(), unlimited]).default(Number.POSITIVE_INFINITY),
  graceMs: milliseconds.default(250),
  timeoutMs: milliseconds.default(Number.POSITIVE_INFINITY),
  run: z.custom((value) => typeof value === 'function', 'expected an async function'),
  tasks: z.custom((value) => Symbol.iterator in Object(value), 'expected an array or another synchronous iterable'),
});

/** A pool's numeric options, checked and with their defaults. */
export function readSettings(options: unknown): Omit<z.infer<typeof settingsSchema>, 'run' | 'tasks'> {
  const parsed = settingsSchema.safeParse(options);
  if (!parsed.success) throw new InputError(`createRolloutPool:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}
