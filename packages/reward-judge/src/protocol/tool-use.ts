/** The three manners in which a judge can use its two tools. */
import type { JsonSchema, ToolCall, ToolSpec } from '@temperkit/core';
import { z } from 'zod';
import { finalJson, type Reply } from './replies.ts';
import { fields, prose } from './schemas.ts';

/** A use of a tool. With no `argument` it is malformed. */
export interface Use {
  tool: string;
  argument?: string;
  id?: string;
}

export interface Manner {
  format: string;
  tools?: readonly ToolSpec[];
  /** Notes are not among the choices until the judge has looked. */
  schema?(hasLooked: boolean): JsonSchema;
  /** With no uses, the notes end the inspection. */
  read(reply: Reply): { uses: Use[]; notes: string };
}

const spec = (name: string, description: string, field: string): ToolSpec => ({
  type: 'function',
  function: {
    name,
    description,
    parameters: { type: 'object', properties: { [field]: { type: 'string' } }, required: [field] },
  },
});
const TOOLS = [spec('run', 'Runs a shell command in the workspace.', 'command'), spec('read', 'Reads a file.', 'path')];
const argumentsSchema = z.object({ command: z.string().optional(), path: z.string().optional() });

const NOTES = 'When you have seen enough, reply with brief notes of what you found.';
const FIELD_CHARS = 400;
const stepSchema = z.union([
  z.object({ run: z.string() }),
  z.object({ read: z.string() }),
  z.object({ notes: z.string() }),
]);

function fromCall({ id, function: { name: tool, arguments: written } }: ToolCall): Use {
  try {
    const { command, path } = argumentsSchema.parse(JSON.parse(written));
    return { id, tool, argument: tool === 'run' ? command : tool === 'read' ? path : undefined };
  } catch {
    return { id, tool };
  }
}

/** Only the first line counts: a small model goes on to imagine the result. */
function fromText({ text, cutOff }: Reply): Use[] {
  const whole = cutOff ? text.slice(0, text.lastIndexOf('\n') + 1) : text;
  const [, tool, argument] = /^[ *`]*(RUN|READ)\**:[ *]*(\S.*)$/m.exec(whole) ?? [];
  return tool && argument ? [{ tool: tool.toLowerCase(), argument: argument.trim().replace(/^`(.*)`$/, '$1') }] : [];
}

function fromJson(reply: Reply): ReturnType<Manner['read']> {
  const step = finalJson(reply, stepSchema);
  if ('notes' in step) return { uses: [], notes: step.notes };
  return { uses: Object.entries(step).map(([tool, argument]) => ({ tool, argument })), notes: '' };
}

export const MANNERS = {
  calls: {
    format: `Use the tools. ${NOTES}`,
    tools: TOOLS,
    read: ({ calls, text }) => ({ uses: calls.map(fromCall), notes: text }),
  },
  text: {
    format: `To run a shell command, reply with one line, "RUN: command". To read a file, "READ: path". ${NOTES}`,
    read: (reply) => ({ uses: fromText(reply), notes: reply.text }),
  },
  json: {
    format:
      'Reply with {"run": "a shell command"} or {"read": "a path"}. When you have seen enough, reply with {"notes": "what you found"}.',
    schema: (hasLooked) => ({
      anyOf: ['run', 'read', ...(hasLooked ? ['notes'] : [])].map((name) => fields({ [name]: prose(FIELD_CHARS) })),
    }),
    read: fromJson,
  },
} satisfies Record<string, Manner>;
