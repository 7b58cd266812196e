import { InputError, type Json, OutageError, parseInput, type Task, type Tool, type World } from '@temperkit/core';
import { defineTool } from '@temperkit/harness';
import { createSandbox } from '@temperkit/sandbox';
import { z } from 'zod';
import { type CallContext, type Challenge, failed } from './challenge.ts';
import { readWorkspace } from './files.ts';
import type { CodingSettings } from './settings.ts';

const stateSchema = z.object({
  formatVersion: z.literal(1),
  sandbox: z.custom<Json>((value) => value !== undefined),
  submissions: z.int().min(0),
  failedSubmissions: z.int().min(0),
});

export const stateOf = ({ id }: Task, snapshot: Json): z.output<typeof stateSchema> =>
  parseInput(stateSchema, snapshot, `Task "${id}": this is not a coding environment's snapshot`);

export async function openWorld(
  task: Task,
  challenge: Challenge,
  settings: CodingSettings,
  { snapshot, signal }: CallContext & { snapshot?: Json },
): Promise<World> {
  signal?.throwIfAborted();
  const saved = snapshot === undefined ? undefined : stateOf(task, snapshot);
  let { submissions = 0, failedSubmissions = 0 } = saved ?? {};
  const start = saved ? { snapshot: saved.sandbox } : { files: challenge.files };
  const sandbox = await createSandbox({ ...settings.sandbox, ...start }).catch((cause) => {
    // A command can overrun its limits in the moment before a snapshot. That costs the attempt, and not the run.
    if (!saved || !InputError.is(cause)) throw cause;
    throw new OutageError(`Task "${task.id}": its workspace cannot be reopened. ${cause.message}`, { cause });
  });

  const cost = settings.submissionPenalty > 0 ? ' Each one that fails lowers your score.' : '';
  const submit: Tool = defineTool({
    name: 'submit',
    description: `Runs the visible tests on the workspace and reports. Submissions allowed: ${settings.submissions}.${cost}`,
    parameters: z.object({}),
    async run(_, context) {
      if (submissions >= settings.submissions) {
        throw new InputError('No submissions are left. The workspace will be graded as you leave it.');
      }
      submissions++;
      const { score, report } = await readWorkspace(sandbox).then(
        (files) => challenge.visible(files, context),
        (error) => (InputError.is(error) ? failed(error.message) : Promise.reject(error)),
      );
      if (score === 0) failedSubmissions++;
      return `${report}\nSubmissions left: ${settings.submissions - submissions}.`;
    },
  });

  return {
    sandbox,
    tools: settings.submissions > 0 ? [submit] : [],
    snapshot: async () => ({ formatVersion: 1, sandbox: await sandbox.snapshot(), submissions, failedSubmissions }),
    close: () => sandbox.close(),
  };
}
