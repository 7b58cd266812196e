import { at, type Effort, InputError, type Random, randomInt } from '@temperkit/core';

/** What a teacher teaches. Leave a field out, or `null`, for every domain or every effort. */
export interface Specialty {
  domain?: string | null;
  effort?: Effort | null;
}

function describe({ domain, effort }: Specialty): string {
  return `${domain == null ? 'any domain' : `domain "${domain}"`} at ${effort ?? 'any'} effort`;
}

function specificity({ domain, effort }: Specialty): number {
  return (domain == null ? 0 : 2) + (effort == null ? 0 : 1);
}

/**
 * The teacher for a domain and an effort. Of those that fit, one that names the domain comes first, then one that
 * names the effort. A tie is refused, since the order of a list should not decide what a model learns.
 */
export function routeTeacher<Teacher extends Specialty>(
  teachers: readonly Teacher[],
  wanted: { domain: string; effort: Effort | null },
): Teacher {
  const [best, next] = teachers
    .filter(
      ({ domain, effort }) =>
        (domain ?? wanted.domain) === wanted.domain && (effort ?? wanted.effort) === wanted.effort,
    )
    .sort((a, b) => specificity(b) - specificity(a));
  if (!best) {
    const found = teachers.map(describe).join('; ') || 'none';
    throw new InputError(`No teacher covers ${describe(wanted)} (found: ${found}). Add one that does.`);
  }
  if (next && specificity(next) === specificity(best)) {
    throw new InputError(`Two teachers cover ${describe(best)}. Remove one, or give each its own domain or effort.`);
  }
  return best;
}

/** The effort that the student is asked for, drawn uniformly. */
export function drawEffort<E extends Effort | null>(efforts: readonly E[], random: Random): E {
  if (efforts.length === 0) throw new InputError('drawEffort: there is no effort to draw. List at least one.');
  return at(efforts, randomInt(random, 0, efforts.length - 1));
}
