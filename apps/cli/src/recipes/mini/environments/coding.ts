/** The agent gets an empty workspace. What it leaves in the file runs in another sandbox, which never sees the answers. */
import { type Environment, InputError, type Json } from '@temperkit/core';
import type { EnvironmentContext } from '@temperkit/pipeline';
import { createSandbox, type Sandbox } from '@temperkit/sandbox';
import { FILE, INPUTS } from '../tasks/functions.ts';

const TESTS = `;\nconsole.log(JSON.stringify(${JSON.stringify(INPUTS)}.map((xs) => f(xs))));`;
const TIMEOUT_MS = 5000;

export default function coding({ sandbox: settings = { kind: 'virtual' } }: Partial<EnvironmentContext>): Environment {
  const within = async <T>(snapshot: Json | undefined, work: (sandbox: Sandbox) => Promise<T>): Promise<T> => {
    const sandbox = await createSandbox({ ...settings, snapshot });
    return work(sandbox).finally(() => sandbox.close());
  };
  const sourceIn = (sandbox: Sandbox): Promise<string | undefined> =>
    sandbox.readFile(FILE).then(
      (bytes) => Buffer.from(bytes).toString(),
      (error: unknown) => (InputError.is(error) ? undefined : Promise.reject(error)),
    );

  // Every task has the same inputs, so a program is run once, however many attempts write it.
  const printed = new Map<string, Promise<string>>();
  const outputOf = (source: string): Promise<string> => {
    const output =
      printed.get(source) ??
      within(undefined, async (sandbox) => {
        await sandbox.writeFile(FILE, source + TESTS);
        return (await sandbox.exec(`node ${FILE}`, { timeoutMs: TIMEOUT_MS })).stdout.trim();
      });
    printed.set(source, output);
    output.catch(() => printed.delete(source));
    return output;
  };

  return {
    async open(_, { snapshot } = {}) {
      const sandbox = await createSandbox({ ...settings, snapshot });
      return { tools: [], sandbox, snapshot: () => sandbox.snapshot(), close: () => sandbox.close() };
    },
    grade: (task, attempts) =>
      Promise.all(
        attempts.map(async ({ world, stopReason }) => {
          if (stopReason === 'error') return null;
          const source = await within(world, sourceIn);
          return Number(source !== undefined && (await outputOf(source)) === task.answer);
        }),
      ),
  };
}
