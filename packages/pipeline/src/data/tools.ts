/** Tool calls in users' rows. A call in a prompt that lacks its tool would teach the model to invent tools. */

import { InputError, type Message, type ToolSpec } from '@temperkit/core';
import { z } from 'zod';

const specs = z.array(z.object({ type: z.literal('function'), function: z.object({ name: z.string() }) })).min(1);

const calledIn = (messages: readonly Message[]): string[] =>
  messages.flatMap((turn) => (turn.role === 'assistant' ? (turn.tool_calls ?? []) : [])).map((c) => c.function.name);

/** A check and not a parse, since a template keeps the specs' keys in the order that they were written. */
const areSpecs = (column: unknown): column is ToolSpec[] => specs.safeParse(column).success;

/** The tools to declare for an SFT row, given its `tools` column. Throws if it calls one that is not there. */
export function declaredTools(messages: readonly Message[], column: unknown): ToolSpec[] | undefined {
  const tools = areSpecs(column) ? column : undefined;
  const called = calledIn(messages);
  const missing = called.find((name) => !tools?.some((tool) => tool.function.name === name));
  if (missing !== undefined) {
    throw new InputError(
      `it calls ${JSON.stringify(missing)}, which its "tools" column does not declare. ` +
        'Give that column a list of { "name", "description", "parameters" }.',
    );
  }
  // Some data sets have the column, but also spell out the declaration and the calls in the messages' text.
  const spelledOut = messages.some(({ role, content }) => role === 'system' && content.includes('<tools>'));
  return spelledOut && called.length === 0 ? undefined : tools;
}

export function refuseToolCalls(prompt: readonly Message[]): void {
  if (calledIn(prompt).length === 0) return;
  throw new InputError(
    'its prompt has "tool_calls", and the domain has no tools. Use environment: replay, or write the calls in "content".',
  );
}
