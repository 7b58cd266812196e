import { messageOf } from '@temperkit/core';
import { NO_CONTENTS } from '../archive.ts';
import { Execution } from '../execution.ts';
import { sandboxSettingsSchema } from '../settings.ts';
import { openBubblewrap } from './backend.ts';

const NEEDS = 'It needs Linux, bubblewrap 0.8 or later (apt-get install bubblewrap) and unprivileged user namespaces.';

async function tryJail(): Promise<void> {
  if (process.platform !== 'linux') throw new Error(`this is ${process.platform}`);
  const { limits } = sandboxSettingsSchema.parse({});
  const backend = await openBubblewrap(limits, NO_CONTENTS);
  const execution = new Execution('true', '', limits.timeoutMs, limits.outputBytes);
  const { exitCode, stderr } = execution.result(await backend.exec(execution).finally(() => backend.close()));
  if (exitCode !== 0) throw new Error(stderr.trim() || 'a trial command failed');
}

let trial: Promise<string | undefined> | undefined;

/** Why bubblewrap sandboxes cannot run on this machine, or nothing if they can. A success is remembered. */
export function bubblewrapProblem(): Promise<string | undefined> {
  trial ??= tryJail().then(
    () => undefined,
    (error) => {
      trial = undefined;
      return `The bubblewrap sandbox cannot start (${messageOf(error)}). ${NEEDS}`;
    },
  );
  return trial;
}
