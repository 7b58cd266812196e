/** A domain's judge at work in one run: its model, its accounts, its audit and the cold start's baselines. */

import { join } from 'node:path';
import type { ChatFormat } from '@temperkit/chat';
import { at, InputError, type ModelOnDemand, OutageError, type Sandbox, type Task } from '@temperkit/core';
import { openJournal } from '@temperkit/core/node';
import { type Judgment, SpendingCapError } from '@temperkit/reward-judge';
import { type Domain, type Sampling, sampleGroup } from '@temperkit/rollouts';
import { type FoundChatModel, localChatModel } from '../chat-models/open.ts';
import type { JudgeSettings } from '../settings/judge.ts';
import { openBaselines } from './baselines.ts';
import { CHECKS_ONLY, type Decide, type JudgingContext } from './judging.ts';
import { judgeFolder, openJudge } from './open.ts';
import { type JudgePurpose, type Question, rankSubmissions, type Submission, scoreSubmissions } from './scores.ts';

export const BASELINE_SAMPLES = 4;

export interface SessionOptions {
  domain: Domain;
  settings: JudgeSettings;
  /** Absent where the cold start judges. */
  found: FoundChatModel | undefined;
  format: ChatFormat;
  coldStart: { sampler: ModelOnDemand; identity: string; sampling: Sampling; seed: number };
  /** Changes with all that decides the cold start's attempts. */
  baselineId: string;
  /** The run folder. Without one nothing is kept. */
  directory: string | undefined;
}

/** Restored only while it is being forked, so that a step's attempts do not all hold a sandbox at once. */
function forkable({ name, environment }: Domain, task: Task, { world: snapshot }: Submission): Pick<Sandbox, 'fork'> {
  return {
    async fork() {
      const world = await environment?.open?.(task, { snapshot });
      try {
        if (world?.sandbox) return await world.sandbox.fork();
        throw new InputError(`domains.${name}.judge.inspect is set, but task ${task.id} has no sandbox.`);
      } finally {
        await world?.close();
      }
    },
  };
}

function capError({ name }: Domain, { maxCost, maxTotalTokens }: JudgeSettings, cause: Error): SpendingCapError {
  const caps = Object.entries({ maxCost, maxTotalTokens }).flatMap(([key, cap]) => (cap === undefined ? [] : key));
  const keys = caps.map((key) => `domains.${name}.judge.${key}`).join(' or ');
  return new SpendingCapError(`${keys}: ${cause.message} A run has saved its finished steps, and resumes from them.`, {
    cause,
  });
}

/** The cold start's attempts at a task, with what the environment would ask its judge about them. */
async function sampleColdStart(
  { domain, settings, format, coldStart }: SessionOptions,
  task: Task,
  signal: AbortSignal,
) {
  const { sampler, sampling, seed } = coldStart;
  const size = settings.baselineSamples ?? BASELINE_SAMPLES;
  const { ended } = await sampleGroup({ domain, task, sampler, format, sampling, size, seed }, signal);
  const attempts = ended.flatMap((attempt) => ('outage' in attempt ? [] : [attempt]));
  const questions: Question[] = [];
  const decide: Decide = (question) => {
    questions.push(question);
    return CHECKS_ONLY.decide(question);
  };
  const context: JudgingContext = { signal, judging: { ...CHECKS_ONLY, purpose: Symbol('baseline'), decide } };
  if (attempts.length > 0) await domain.environment?.grade(task, attempts, context);
  return { attempts, questions };
}

export type JudgeSession = Awaited<ReturnType<typeof openSession>>;

export async function openSession(options: SessionOptions) {
  const { domain, settings, format, coldStart } = options;
  const folder = options.directory && judgeFolder(options.directory, domain.name);
  const audit = folder ? await openJournal(join(folder, 'audit.jsonl')) : undefined;
  const lengthOf = (text: string): number => format.tokenizer.encode(text).length;
  const baselineFile = folder && join(folder, `cold-start.${options.baselineId}.jsonl`);
  const baselineOf = await openBaselines(baselineFile, {
    attempt: (task, signal) => sampleColdStart(options, task, signal),
    lengthOf,
  });

  const found =
    options.found ?? localChatModel({ model: coldStart.sampler, identity: coldStart.identity, format }, settings);
  const { judge, saved, ...opened } = await openJudge(found, settings, folder);
  const hasCliff = settings.sigma !== null;

  return {
    ...opened,

    /** Measures the cold start on the task, if `decide` would have to. */
    async prepare(task: Task, { purpose }: JudgePurpose, signal: AbortSignal): Promise<void> {
      if (hasCliff || purpose === 'score')
        await baselineOf({ task, criterion: undefined }, purpose === 'score', signal);
    },

    /** `graded` is the task that was attempted. Throws an `OutageError` if the model was asked and nothing came of it. */
    async decide(graded: Task, question: Question, use: JudgePurpose, signal: AbortSignal) {
      const { task, criterion, reference } = question;
      const isScoring = use.purpose === 'score';
      const baseline =
        hasCliff || isScoring ? await baselineOf({ task: graded, criterion }, isScoring, signal) : undefined;
      // A cold start that wrote nothing gives no measure of what is enough.
      const baseLength = (hasCliff && baseline?.baseLength) || undefined;
      const judgments: Judgment[] = [];

      const compare = async (submissions: readonly Submission[]): Promise<Judgment> => {
        const shown = submissions.map(({ text, evidence }) => ({ text, evidence, length: lengthOf(text) }));
        const candidates = submissions.map((submission, index) => ({
          ...at(shown, index),
          sandbox: submission.world === undefined ? undefined : forkable(domain, task, submission),
        }));
        const judgment = await judge
          .grade({ prompt: task.messages, criterion, reference, baseLength, candidates }, { signal })
          .catch((error: unknown) => {
            throw SpendingCapError.is(error) ? capError(domain, settings, error) : error;
          });
        judgments.push(judgment);
        await audit?.append({ ...use, task: task.id, baseLength, candidates: shown, ...judgment });
        await saved();
        return judgment;
      };

      const rewards = await (isScoring && baseline
        ? scoreSubmissions(question, baseline.rivals, baseline.attempts, compare)
        : rankSubmissions(question, compare));
      const failure = judgments[0]?.failure;
      if (failure && judgments.every((judgment) => judgment.failure)) {
        throw new OutageError(`the judge failed: ${failure.reason}`);
      }
      return { rewards, judgments };
    },
  };
}
