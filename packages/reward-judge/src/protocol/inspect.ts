import { messageOf, OutageError, type Sandbox } from '@temperkit/core';
import type { Entry } from '../group.ts';
import { clip, quoteFields } from '../quote.ts';
import { type Findings, fieldsOf, type GroupContext, promptOf } from './protocol.ts';
import { type Reply, Unreadable } from './replies.ts';
import type { Manner, Use } from './tool-use.ts';

export interface InspectSettings {
  manner: Manner;
  maxToolCalls: number;
  commandTimeoutMs: number;
}

const RESULT_CHARS = 4000;
const LISTED_FILES = 200;

const PURPOSE =
  "You have a private copy of this response's workspace. Find out whether the work does what the task asks.";
const MALFORMED = 'Nothing was done. The tools are run({"command": "..."}) and read({"path": "..."}).';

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
  sandbox: Pick<Sandbox, 'fork'>,
  { brief, converse, signal }: GroupContext,
  { manner, maxToolCalls, commandTimeoutMs }: InspectSettings,
): Promise<Findings> {
  signal?.throwIfAborted();
  const observations: Findings['observations'] = [];
  const { format, tools } = manner;
  const read = (reply: Reply): { uses: Use[]; notes: string } => {
    const { uses, notes } = manner.read(reply);
    if (uses.length === 0 && observations.length === 0) throw new Unreadable('You have not looked at the work yet.');
    return { uses, notes: clip(notes, RESULT_CHARS) };
  };

  const fork = await sandbox.fork();
  try {
    const paths = await fork.listFiles();
    const files = paths.length > LISTED_FILES ? [...paths.slice(0, LISTED_FILES), `… ${paths.length} in all`] : paths;
    const data = quoteFields({ ...brief, ...fieldsOf('Response', entry), Files: files });
    const conversation = converse('inspect', [entry], promptOf(data, `${PURPOSE} ${format}`));
    for (let left = maxToolCalls; left > 0; ) {
      const { uses, notes } = await conversation.ask({
        read,
        format,
        tools,
        schema: manner.schema?.(observations.length > 0),
      });
      if (uses.length === 0) return { observations, notes };
      for (const { tool, argument, id } of uses.slice(0, left)) {
        left--;
        let content = MALFORMED;
        if (argument !== undefined) {
          const result = clip(await perform(fork, tool, argument, commandTimeoutMs, signal), RESULT_CHARS);
          observations.push({ tool, argument, result });
          content = quoteFields({ Result: result });
        }
        conversation.add(tools ? { role: 'tool', tool_call_id: id, content } : { role: 'user', content });
      }
    }
    if (observations.length === 0)
      throw new Unreadable(`All ${maxToolCalls} of the judge's tool calls were malformed.`);
    return { observations };
  } finally {
    await fork.close();
  }
}
