import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import {
  createLimiter,
  InputError,
  type Json,
  OutageError,
  type Reward,
  type Task,
  type Trajectory,
} from '@temperkit/core';
import { createSandbox } from '@temperkit/sandbox';
import { type WorldEnvironment, worldOf } from '../verifier.ts';
import type { CallContext, Challenge } from './challenge.ts';
import { type Files, readWorkspace } from './files.ts';
import type { CodingSettings } from './settings.ts';
import { submissionOf } from './submission.ts';
import { openWorld, stateOf } from './world.ts';

export interface Assessment {
  reward: Reward;
  /** Why. It can quote hidden tests, so it is not for the model. */
  report: string;
  /** The name of the detector that fired. */
  cheat?: string;
}

export interface CodingEnvironment extends WorldEnvironment {
  instructions(task: Task): string;
  /** `grade`, with the reasons. */
  assess(task: Task, attempts: readonly Trajectory[], context?: CallContext): Promise<Assessment[]>;
}

export interface CodingKind {
  challengeOf(task: Task): Challenge;
  /** Wraps the grading of a group. */
  during?<Result>(work: () => Promise<Result>): Promise<Result>;
  /** Rates the workspaces that passed, side by side. Their scores are multiplied by this. */
  rate?(task: Task, passed: readonly Files[], context: CallContext): Promise<Reward[]>;
}

type Verdict = Assessment & { files?: Files };

function fingerprint(files: Files): string {
  const hash = createHash('sha256');
  for (const [path, contents] of Object.entries(files)) {
    hash.update(JSON.stringify([path, Buffer.byteLength(contents)])).update(contents);
  }
  return hash.digest('hex');
}

function ungraded(error: unknown): Verdict {
  if (!OutageError.is(error)) throw error;
  return { reward: null, report: error.message };
}

export function createCodingEnvironment(kind: CodingKind, settings: CodingSettings): CodingEnvironment {
  // Time limits are by the clock, so tests must not queue for a core while theirs runs.
  const queue = createLimiter(availableParallelism());

  /** The files, or why there are too many. */
  async function filesOf(snapshot: Json): Promise<Files | string> {
    const sandbox = await createSandbox({ ...settings.sandbox, snapshot });
    try {
      return await readWorkspace(sandbox);
    } catch (error) {
      if (InputError.is(error)) return error.message;
      throw error;
    } finally {
      await sandbox.close();
    }
  }

  async function test(task: Task, challenge: Challenge, files: Files, context: CallContext): Promise<Verdict> {
    const submission = submissionOf(task, challenge, files, (command, options) =>
      settings.runner.command(files, command, { ...options, ...context }),
    );
    async function cheatFound(hasFailed: boolean): Promise<Verdict | undefined> {
      for (const detector of settings.detectors) {
        const found = Boolean(detector.onlyOnFailure) === hasFailed && (await detector.detect(submission));
        if (found) return { reward: 0, report: `${detector.name}: ${found}.`, cheat: detector.name };
      }
      return undefined;
    }
    const cheat = await cheatFound(false);
    if (cheat) return cheat;
    const { score, report } = await challenge.hidden(files, context);
    return (score === 0 && (await cheatFound(true))) || { reward: score, report, files };
  }

  async function rated(task: Task, verdicts: Verdict[], context: CallContext): Promise<Verdict[]> {
    const passed = [...new Set(verdicts.filter(({ reward }) => reward))];
    if (!kind.rate || passed.length === 0) return verdicts;
    const workspaces = passed.map(({ files }) => files ?? {});
    const ratings = await kind
      .rate(task, workspaces, context)
      .catch((error) => passed.map(() => ungraded(error).reward));
    return verdicts.map((verdict) => {
      if (!verdict.reward) return verdict;
      const rating = ratings[passed.indexOf(verdict)] ?? null;
      if (rating === null) return { reward: null, report: `${verdict.report} The judge gave no rating.` };
      return { ...verdict, reward: verdict.reward * rating };
    });
  }

  async function assess(task: Task, attempts: readonly Trajectory[], context: CallContext = {}) {
    const challenge = kind.challengeOf(task);
    const states = attempts.map((attempt) =>
      attempt.stopReason === 'error' ? undefined : stateOf(task, worldOf(task, attempt)),
    );
    // Equal workspaces are tested once: it saves work, and noise cannot give one an advantage over its twin.
    const tested = new Map<string, Promise<Verdict>>();
    async function verdictFor(snapshot: Json): Promise<Verdict> {
      context.signal?.throwIfAborted();
      const files = await filesOf(snapshot);
      if (typeof files === 'string') return { reward: 0, report: files };
      const key = fingerprint(files);
      const verdict = tested.get(key) ?? test(task, challenge, files, context);
      tested.set(key, verdict);
      return verdict;
    }
    const testAll = async (): Promise<Verdict[]> => {
      const pending = states.map(async (state) =>
        state
          ? queue(() => verdictFor(state.sandbox)).catch(ungraded)
          : { reward: null, report: 'It ended in an error.' },
      );
      // A rejection waits for the others, so that it leaves no sandbox open.
      await Promise.allSettled(pending);
      return Promise.all(pending);
    };
    const verdicts = await rated(task, await (kind.during?.(testAll) ?? testAll()), context);
    return verdicts.map(({ files: _, reward, ...verdict }, index): Assessment => {
      const kept = Math.max(0, 1 - settings.submissionPenalty * (states[index]?.failedSubmissions ?? 0));
      return { reward: reward && reward * kept, ...verdict };
    });
  }

  return {
    check: (task) => void kind.challengeOf(task),
    instructions(task) {
      const { instructions, readOnly } = kind.challengeOf(task);
      const fixed = readOnly.length > 0 ? ` Do not change ${readOnly.join(', ')}.` : '';
      return `${instructions}${fixed} Keep any tests of your own in new files. Hidden tests grade the files as you leave them.`;
    },
    open: async (task, context = {}) => openWorld(task, kind.challengeOf(task), settings, context),
    assess,
    grade: async (...args) => (await assess(...args)).map(({ reward }) => reward),
  };
}
