/** Checking input against a schema. The types are the parts of zod's that are used, so that this package needs no zod. */
import { InputError } from './errors.ts';

export interface Issues {
  issues: readonly { path: readonly PropertyKey[]; message: string }[];
}

export interface Schema<Output> {
  safeParse(value: unknown): { success: true; data: Output } | { success: false; error: Issues };
}

const ISSUES_SHOWN = 3;

function accessorOf(key: PropertyKey, index: number): string {
  if (typeof key === 'number') return `[${key}]`;
  if (typeof key === 'symbol' || /[^\w$]/.test(key)) return `[${JSON.stringify(String(key))}]`;
  return index === 0 ? key : `.${key}`;
}

/** The first few issues on one line, such as `steps[1].passage: Too big`. */
export function issuesOf({ issues }: Issues): string {
  return issues
    .slice(0, ISSUES_SHOWN)
    .map(({ path, message }) => (path.length > 0 ? `${path.map(accessorOf).join('')}: ${message}` : message))
    .join('; ');
}

/** Throws an `InputError` that starts with `what` and ends with `fix`, unless the value fits. */
export function parseInput<Output>(schema: Schema<Output>, value: unknown, what: string, fix?: string): Output {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new InputError(`${what}: ${issuesOf(result.error)}.${fix ? ` ${fix}` : ''}`);
}
