import { issuesOf, TemperkitError, type ToolCall, tryParseJson } from '@temperkit/core';
import type { z } from 'zod';

export interface Reply {
  /** Without thinking. */
  text: string;
  calls: readonly ToolCall[];
  cutOff: boolean;
  /** Of the question's `choices`. */
  probabilities?: readonly number[];
}

/** A reply that breaks the protocol. The model is told this message, and asked again. */
export class Unreadable extends TemperkitError {}

export function wholeText({ text, cutOff }: Reply): string {
  if (cutOff) throw new Unreadable('The reply was cut off at the token limit.');
  return text;
}

/** The object that a reply ends with. One further up does not count, since it may be quoted from a candidate. */
export function finalJson<Schema extends z.ZodType>(reply: Reply, schema: Schema): z.output<Schema> {
  const text = wholeText(reply).replace(/```$/, '');
  for (const { index } of text.matchAll(/\{/g)) {
    const value = tryParseJson(text.slice(index));
    if (value === undefined) continue;
    const result = schema.safeParse(value);
    if (result.success) return result.data;
    throw new Unreadable(`The JSON does not fit (${issuesOf(result.error)}).`);
  }
  throw new Unreadable('The reply does not end with a whole JSON object.');
}

/** Without the Markdown that models dress a short answer in. */
export const bare = (line: string): string => line.replace(/[*#`"]/g, '').trim();
