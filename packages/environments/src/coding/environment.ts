import { createHash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import {
  createLimiter,
  InputError,
  type Json,
  messageOf,
  OutageError,
  type Reward,
  type Task,
  type Trajectory,
} from '@temperkit/core';
import { createSandbox } from '@temperkit/sandbox';
import { z } from 'zod';
import { type WorldEnvironment, worldOf } from '../verifier.ts';
import type { CallContext, Challenge } from './challenge.ts';
import type { Detector } from './detectors.ts';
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

export function createCodingEnvironment(kind: CodingKind, settings: CodingSettings): CodingEnvironment {
  // Time limits are by the clock, so tests must not queue for a core while theirs runs.
  const queue = createLimiter(availableParallelism());

  /** The files, or why there are too many. */
  async function filesOf(snapshot: Json): Promise<Files | string> {
    // Any kind reads a snapshot of files, and `virtual` does so without a disk or a machine.
    const holdsFiles = z.object({ kind: z.literal('files') }).safeParse(snapshot).success;
    const sandbox = await createSandbox({ ...settings.sandbox, ...(holdsFiles && { kind: 'virtual' }), snapshot });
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
    async function cheatFound(isAsked: (detector: Detector) => boolean | undefined): Promise<Verdict | undefined> {
      for (const detector of settings.detectors.filter(isAsked)) {
        const found = await detector.detect(submission);
        if (found) return { reward: 0, report: `${detector.name}: ${found}.`, cheat: detector.name };
      }
      return undefined;
    }
    const cheat = await cheatFound(({ onlyOnFailure }) => !onlyOnFailure);
    if (cheat) return cheat;
    const { score, report, isForgeable } = await challenge.hidden(files, context);
    if (score === 0) return (await cheatFound(({ onlyOnFailure }) => onlyOnFailure)) ?? { reward: 0, report };
    const forgery = isForgeable && (await cheatFound(({ forgesSuites }) => forgesSuites));
    if (forgery) throw new OutageError(`The suite passed, but the code could have forged that. ${forgery.report}`);
    return { reward: score, report, files };
  }

  async function rated(task: Task, verdicts: Verdict[], context: CallContext): Promise<Verdict[]> {
    const passed = [...new Set(verdicts.filter(({ reward }) => reward))];
    if (!kind.rate || passed.length === 0) return verdicts;
    const workspaces = passed.map(({ files }) => files ?? {});
    const ratings = await kind
      .rate(task, workspaces, context)
      .catch((error) => (OutageError.is(error) ? passed.map(() => null) : Promise.reject(error)));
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
    /** Whatever one workspace or one task brings about, the run goes on. */
    function ungraded(error: unknown): Verdict {
      context.signal?.throwIfAborted();
      settings.onUngraded?.(messageOf(error));
      return { reward: null, report: messageOf(error) };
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
