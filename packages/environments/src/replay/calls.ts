import type { Json, ToolCall, ToolSpec } from '@temperkit/core';
import { argumentsOf, isObject } from './tools.ts';

/** With keys in order, and without those that are `null`, which is how strict schemas leave a field out. */
function canonical(value: Json): Json {
  if (Array.isArray(value)) return value.map(canonical);
  if (!isObject(value)) return typeof value === 'string' ? value.normalize('NFC').trim() : value;
  const entries = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(
    entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, field]) => [key, canonical(field)]),
  );
}

/** A double holds 15 digits, so two long ids could parse as one number. Their digits are compared as well. */
function longNumbers(text: string): string[] {
  return (text.replace(/"(?:[^"\\]|\\.)*"/g, '').match(/(?<![\d.])\d{16,}/g) ?? []).sort();
}

function keyOf(call: ToolCall, tools: readonly ToolSpec[], freeText: readonly string[]): string | undefined {
  const { name, arguments: text } = call.function;
  const args = argumentsOf(call);
  if (!args) return undefined;
  const properties = tools.find((tool) => tool.function.name === name)?.function.parameters?.properties;
  const fields = new Map<string, Json>();
  for (const [key, field] of Object.entries(isObject(properties) ? properties : {})) {
    if (isObject(field) && field.default !== undefined) fields.set(key, field.default);
  }
  for (const [key, value] of Object.entries(args)) {
    const isFree = freeText.includes(key) || freeText.includes(`${name}.${key}`);
    if (value !== null) fields.set(key, isFree && typeof value === 'string' && value.trim() ? 'any text' : value);
  }
  try {
    return JSON.stringify([name, canonical(Object.fromEntries(fields)), longNumbers(text)]);
  } catch {
    // Nested too deeply to walk, which no logged call is.
    return undefined;
  }
}

/** Whether two turns make the same calls, in any order. An argument that is left out has its schema's default. */
export function areSameCalls(
  made: readonly ToolCall[],
  logged: readonly ToolCall[],
  tools: readonly ToolSpec[],
  freeText: readonly string[],
): boolean {
  const keysOf = (calls: readonly ToolCall[]) => calls.map((call) => keyOf(call, tools, freeText)).sort();
  const [a, b] = [keysOf(made), keysOf(logged)];
  return a.length === b.length && a.every((key, index) => key !== undefined && key === b[index]);
}
