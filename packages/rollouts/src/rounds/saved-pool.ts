/**
 * The pool as a checkpoint holds it. It is the same whether the rollouts ran here or on workers: each open group has
 * `groupSize` attempts, and one that is `new` begins from its seed.
 */
import { z } from 'zod';

const attemptSchema = z.object({ status: z.string(), state: z.unknown().optional(), result: z.unknown().optional() });
const poolSchema = z.looseObject({ groups: z.array(z.looseObject({ attempts: z.array(attemptSchema) })) });

export type SavedAttempt = z.output<typeof attemptSchema>;

/** The same open groups, with `size` attempts each. Those that `keep` turns down are `new`. */
export function withAttempts(
  pool: unknown,
  size: number,
  keep: (attempt: SavedAttempt) => boolean = () => false,
): unknown {
  const { data } = poolSchema.safeParse(pool);
  // The pool says what is wrong with anything else.
  if (!data) return pool;
  const groups = data.groups.map((group) => ({
    ...group,
    attempts: Array.from({ length: size }, (_, index) => {
      const attempt = group.attempts[index];
      return attempt && keep(attempt) ? attempt : { status: 'new' };
    }),
  }));
  return { ...data, groups };
}
