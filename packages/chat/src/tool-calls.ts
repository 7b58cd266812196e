import { type Message, parseInput, type ToolCall, type ToolSpec } from '@temperkit/core';
import { z } from 'zod';
import { writeJson } from './json-text.ts';

const toolSpec = z.looseObject({ function: z.looseObject({ name: z.string() }) });

/** Checks tool specs and passes them on untouched, since a template writes their keys in the order given. */
export const toolsSchema = z.array(
  z.custom<object>((tool) => toolSpec.safeParse(tool).success, 'expected { type: "function", function: { name } }'),
);

export const toolCallsSchema = z.array(
  z.object({
    id: z.string().nullish(),
    function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
  }),
);

/** A call's arguments as text: as they were written, if they came as text. */
export function argumentText(value: unknown, place: string): string {
  return typeof value === 'string' ? value : writeJson(value ?? {}, place);
}

/** Each tool as escaped JSON text. */
export const escapedSpecs = (tools: readonly ToolSpec[] | undefined, escapeText: (text: string) => string): string[] =>
  parseInput(toolsSchema, tools ?? [], '"tools"').map((tool) => escapeText(writeJson(tool, '"tools"')));

export function mapTexts(message: Message, change: (text: string) => string): Message {
  const copy = { ...message, content: change(message.content) };
  if (copy.name) copy.name = change(copy.name);
  if (copy.role === 'tool' && copy.tool_call_id) copy.tool_call_id = change(copy.tool_call_id);
  if (copy.role === 'assistant' && copy.reasoning_content) copy.reasoning_content = change(copy.reasoning_content);
  return copy;
}

/** The form of an id that a model writes itself, as Mistral's do. No id that is made here has it. */
export const isWrittenId = (id: string): boolean => /^[A-Za-z\d]{9}$/.test(id);

/** Few formats write ids, so a call is named for its place in the turn, counted from 1. */
export function toolCall(position: number, name: string, text: string): ToolCall {
  return { id: `call_${position}`, type: 'function', function: { name, arguments: text } };
}

interface Turn {
  role: string;
  name?: string | null;
  tool_call_id?: string | null;
  tool_calls?: readonly { id?: string | null; function: { name: string } }[] | null;
}

/**
 * Sorts each run of tool results into the order of their calls, and names them for those calls: with no ids on the
 * wire, order is all that pairs them. A run with a result that matches no call is left alone.
 */
export function inCallOrder<T extends Turn>(messages: readonly T[]): T[] {
  const ordered: T[] = [];
  let calls: NonNullable<Turn['tool_calls']> = [];
  let run: T[] = [];
  const endRun = (): void => {
    const taken = new Set<number>();
    const matched = run.flatMap((result) => {
      // Logs do repeat ids. Each result then takes the first such call that is still unanswered.
      const matches = calls.flatMap(({ id }, index) => (id != null && id === result.tool_call_id ? [index] : []));
      const index = matches.find((match) => !taken.has(match)) ?? matches[0];
      if (index === undefined) return [];
      taken.add(index);
      return [{ index, result: { ...result, name: calls[index]?.function.name } }];
    });
    matched.sort((a, b) => a.index - b.index);
    ordered.push(...(matched.length === run.length ? matched.map(({ result }) => result) : run));
    run = [];
  };
  for (const message of messages) {
    if (message.role === 'tool') {
      run.push(message);
      continue;
    }
    endRun();
    ordered.push(message);
    if (message.role === 'assistant') calls = message.tool_calls ?? [];
  }
  endRun();
  return ordered;
}
