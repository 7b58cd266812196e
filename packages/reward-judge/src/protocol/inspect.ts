import { messageOf, OutageError, type Sandbox, type ToolCall, type ToolSpec } from '@temperkit/core';
import { z } from 'zod';
import type { Entry } from '../group.ts';
import { clip, quoteFields } from '../quote.ts';
import { type Findings, fieldsOf, type Hearing, promptOf } from './protocol.ts';
import { type Reply, Unreadable } from './replies.ts';

export interface InspectSettings {
  /** Whether the model writes `RUN:` and `READ:` lines in place of tool calls. */
  textTools: boolean;
  maxToolCalls: number;
  commandTimeoutMs: number;
}

/** A use of a tool. With no `argument` it is malformed. */
interface Use {
  tool: string;
  argument?: string;
  id?: string;
}

const RESULT_CHARS = 4000;
const LISTED_FILES = 200;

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

const PURPOSE =
  "You have a private copy of this response's workspace. Find out whether the work does what the task asks.";
const NOTES = 'When you have seen enough, reply with brief notes of what you found.';
const CALL_FORMAT = `Use the tools. ${NOTES}`;
const TEXT_FORMAT = `To run a shell command, reply with one line, "RUN: command". To read a file, "READ: path". ${NOTES}`;
const MALFORMED = 'Nothing was done. The tools are run({"command": "..."}) and read({"path": "..."}).';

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

async function perform(fork: Sandbox, tool: string, argument: string, timeoutMs: number, signal?: AbortSignal) {
  try {
    if (tool === 'read') return new TextDecoder().decode(await fork.readFile(argument));
    const { stdout, stderr, exitCode, timedOut } = await fork.exec(argument, { timeoutMs, signal });
    return `${timedOut ? 'Timed out.' : `Exit code ${exitCode}.`}\n${stdout}${stderr}`;
  } catch (error) {
    // A missing file is a finding. A broken sandbox says nothing about the candidate.
    if (OutageError.is(error) || signal?.aborted) throw error;
    return `Failed: ${messageOf(error)}`;
  }
}

/** Lets the model examine a fork of a candidate's sandbox. Its notes are refused until it has used a tool. */
export async function inspect(
  entry: Entry,
  sandbox: Sandbox,
  { brief, converse, signal }: Hearing,
  { textTools, maxToolCalls, commandTimeoutMs }: InspectSettings,
): Promise<Findings> {
  signal?.throwIfAborted();
  const observations: Findings['observations'] = [];
  const format = textTools ? TEXT_FORMAT : CALL_FORMAT;
  const read = (reply: Reply): { uses: Use[]; notes: string } => {
    const uses = textTools ? fromText(reply) : reply.calls.map(fromCall);
    if (uses.length === 0 && observations.length === 0) throw new Unreadable('You have not looked at the work yet.');
    return { uses, notes: clip(reply.text, RESULT_CHARS) };
  };

  const fork = await sandbox.fork();
  try {
    const paths = await fork.listFiles();
    const files = paths.length > LISTED_FILES ? [...paths.slice(0, LISTED_FILES), `… ${paths.length} in all`] : paths;
    const data = quoteFields({ ...brief, ...fieldsOf('Response', entry), Files: files });
    const conversation = converse('inspect', [entry], promptOf(data, `${PURPOSE} ${format}`));
    for (let left = maxToolCalls; left > 0; ) {
      const { uses, notes } = await conversation.ask({ read, format, tools: textTools ? undefined : TOOLS });
      if (uses.length === 0) return { observations, notes };
      for (const { tool, argument, id } of uses.slice(0, left)) {
        left--;
        let content = MALFORMED;
        if (argument !== undefined) {
          const result = clip(await perform(fork, tool, argument, commandTimeoutMs, signal), RESULT_CHARS);
          observations.push({ tool, argument, result });
          content = quoteFields({ Result: result });
        }
        conversation.add(textTools ? { role: 'user', content } : { role: 'tool', tool_call_id: id, content });
      }
    }
    if (observations.length === 0)
      throw new Unreadable(`All ${maxToolCalls} of the judge's tool calls were malformed.`);
    return { observations };
  } finally {
    await fork.close();
  }
}
