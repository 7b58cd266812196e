import { parseInput } from '@temperkit/core';
import { z } from 'zod';

/** `setTimeout` fires at once beyond this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const unlimited = z.literal(Number.POSITIVE_INFINITY);
const milliseconds = z.union([z.number().nonnegative().max(MAX_TIMER_MS), unlimited]);
const count = z.union([z.int().positive(), unlimited]).default(Number.POSITIVE_INFINITY);
const isFunction = (value: unknown): boolean => typeof value === 'function';

const throttleSchema = z.object({
  load: z.custom(isFunction, 'expected a function'),
  maxQueued: z.int().positive().default(32),
  maxCacheUse: z.number().positive().default(0.8),
  everyMs: z.number().positive().max(MAX_TIMER_MS).default(5),
});

const settingsSchema = z.object({
  groups: z.int().positive(),
  groupSize: z.int().positive(),
  lambda: z.number().positive().max(1),
  concurrency: count,
  throttle: throttleSchema.optional(),
  maxRounds: count,
  graceMs: milliseconds.default(250),
  timeoutMs: milliseconds.default(Number.POSITIVE_INFINITY),
  run: z.custom(isFunction, 'expected an async function'),
  tasks: z.custom((value) => Symbol.iterator in Object(value), 'expected an array or another synchronous iterable'),
});

/** A pool's numeric options, checked and with their defaults. */
export function readSettings(options: unknown): Omit<z.infer<typeof settingsSchema>, 'run' | 'tasks'> {
  return parseInput(settingsSchema, options, 'createRolloutPool');
}
