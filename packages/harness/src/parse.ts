import { InputError } from '@temperkit/core';
import type { z } from 'zod';

export function describeIssues({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => (path.length > 0 ? `"${path.join('.')}": ${message}` : message)).join('; ');
}

/** The parsed value, or an `InputError` that names the place, each cause and the fix. */
export function parse<T>(schema: z.ZodType<T>, value: unknown, place: string, fix: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new InputError(`${place}: ${describeIssues(parsed.error)}. ${fix}`);
}
