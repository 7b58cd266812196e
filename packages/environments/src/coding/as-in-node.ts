/**
 * Returns the verdict that Node would give.
 *
 * The `virtual` sandbox is quick, but only imitates Node. So what fails there, or reaches for something that it lacks, is
 * tested again in a real one. With none to be had, a failure that a gap may have caused is ungraded.
 */
import { OutageError } from '@temperkit/core';
import { bubblewrapProblem, type SandboxSettings } from '@temperkit/sandbox';
import type { CallContext, Outcome } from './challenge.ts';
import { createRunner, type Runner } from './run.ts';

const TESTS_TIMEOUT_MS = 30_000;

export interface Runners {
  /** For the agent's code. */
  code: Runner;
  /** For a task's own code, where it runs apart. */
  tests: Runner;
}

export type AsInNode = (
  test: (runners: Runners, context: CallContext) => Promise<Outcome>,
  context: CallContext,
) => Promise<Outcome>;

export function createAsInNode(choice: SandboxSettings, timeoutMs: number): AsInNode {
  const isVirtual = (choice.kind ?? 'virtual') === 'virtual';
  const runnersIn = (code: SandboxSettings, tests: SandboxSettings): Runners => ({
    code: createRunner(code, timeoutMs),
    tests: createRunner(tests, TESTS_TIMEOUT_MS),
  });
  const quick = runnersIn(choice, { kind: 'virtual' });
  const real = isVirtual
    ? runnersIn({ ...choice, kind: 'bubblewrap' }, { kind: 'bubblewrap' })
    : runnersIn(choice, choice);
  let problem: Promise<string | undefined> | undefined;
  async function hasNode(): Promise<boolean> {
    if (isVirtual) problem ??= bubblewrapProblem();
    return !(await problem);
  }

  return async (test, context) => {
    let missing: string | undefined;
    const onMissing = (name: string) => {
      missing ??= name;
    };
    const outcome = await test(quick, { ...context, onMissing }).catch((error) => {
      context.signal?.throwIfAborted();
      if (missing === undefined) throw error;
    });
    if (outcome && missing === undefined) {
      if (outcome.score > 0 || !isVirtual || !(await hasNode())) return outcome;
      // Limits that suit the imitation can be too tight for Node to start.
      const again = await test({ ...quick, code: real.code }, context).catch((error) =>
        OutageError.is(error) ? outcome : Promise.reject(error),
      );
      return again.score > 0 ? again : outcome;
    }
    if (await hasNode()) return test(real, context);
    if (outcome?.score) return outcome;
    throw new OutageError(
      `The code needs ${missing}, which the virtual sandbox lacks. Install bubblewrap to grade it.`,
    );
  };
}
