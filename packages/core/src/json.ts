import type { Schema } from './input.ts';

/** An object that is not a list. */
export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Returns `undefined` if the text is not JSON, or does not fit the schema. */
export function tryParseJson(text: string): unknown;
export function tryParseJson<T>(text: string, schema: Schema<T>): T | undefined;
export function tryParseJson(text: string, schema?: Schema<unknown>): unknown {
  try {
    const value: unknown = JSON.parse(text);
    const parsed = schema?.safeParse(value) ?? { success: true, data: value };
    return parsed.success ? parsed.data : undefined;
  } catch {
    return undefined;
  }
}

/** JSON with each object's keys in order, so that equal values have equal text. */
export const sortedJson = (value: unknown): string =>
  JSON.stringify(value, (_, member: unknown) =>
    isRecord(member) ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1))) : member,
  );

export const jsonLines = (rows: readonly unknown[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
