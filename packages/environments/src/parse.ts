import { InputError, issuesOf, type Json, messageOf, parseInput, type Task, tryParseJson } from '@temperkit/core';
import { z } from 'zod';

/** Why something failed, with zod's issues on one line. */
export const reasonOf = (error: unknown): string =>
  error instanceof z.core.$ZodError ? issuesOf(error) : messageOf(error);

/** A table's cell holds a list or an object as JSON text. */
function decoded(value: Json): Json {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  return (tryParseJson(value) as Json | undefined) ?? value;
}

/** One of a task's other columns, checked, or `undefined` if it is absent or empty. */
export function optionalColumn<Schema extends z.ZodType>(
  { id, metadata }: Task,
  name: string,
  schema: Schema,
): z.output<Schema> | undefined {
  const value = metadata?.[name];
  if (value === undefined || value === null || value === '') return undefined;
  return parseInput(schema, decoded(value), `Task "${id}", column "${name}"`);
}

export function missingColumn({ id, metadata = {} }: Task, name: string, fix: string): InputError {
  const columns = Object.keys(metadata);
  const found = columns.length > 0 ? ` (its other columns: ${columns.join(', ')})` : '';
  return new InputError(`Task "${id}" has no "${name}" column${found}. ${fix}`);
}

export function column<Schema extends z.ZodType>(
  task: Task,
  name: string,
  schema: Schema,
  fix: string,
): z.output<Schema> {
  const value = optionalColumn(task, name, schema);
  if (value === undefined) throw missingColumn(task, name, fix);
  return value;
}
