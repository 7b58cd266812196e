/** The environment of the kill test. Its one tool adds a line to a file in the sandbox, slowly, and counts the lines. */
import { at, type Environment, type Json } from '@temperkit/core';
import { createSandbox, type SandboxSettings } from '@temperkit/sandbox';

/** The reward is the file's final count of lines, over this. */
export const MOST_MARKS = 8;

export default ({ sandbox: settings }: { sandbox?: SandboxSettings }): Environment => {
  const open = (snapshot: Json | undefined) =>
    createSandbox({ ...settings, ...(snapshot === undefined ? { files: { marks: '' } } : { snapshot }) });
  return {
    async open(_, { snapshot } = {}) {
      const sandbox = await open(snapshot);
      // A fault for the audit to find: the last call is run again on resuming.
      if (snapshot && process.env.MARKS_FAULT === 'replay') await sandbox.exec('[ -s marks ] && echo >> marks');
      return { tools: [], sandbox, snapshot: () => sandbox.snapshot(), close: () => sandbox.close() };
    },
    async grade(_, attempts) {
      const rewards: number[] = [];
      while (rewards.length < attempts.length) {
        const sandbox = await open(at(attempts, rewards.length).world);
        rewards.push((await sandbox.readFile('marks').finally(() => sandbox.close())).length / MOST_MARKS);
      }
      return rewards;
    },
  };
};
