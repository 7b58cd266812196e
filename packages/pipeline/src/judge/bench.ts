/** A domain's judge at work in one run: its model, its accounts, its audit and the cold start's baselines. */

import { join } from 'node:path';
import type { ChatFormat } from '@temperkit/chat';
import { at, InputError, OutageError, type Sampler, type Sandbox, type Task } from '@temperkit/core';
import { openJournal } from '@temperkit/core/node';
import { calibrate, type Judgment, SpendingCapError } from '@temperkit/reward-judge';
import { type FoundChatModel, localChatModel } from '../chat-models/open.ts';
import type { Domain } from '../inputs/domain.ts';
import { openAccounts } from './accounts.ts';
import { type BaselineSource, openBaselines } from './baselines.ts';
import { createJudge } from './create.ts';
import { type Bench, rankWorks, scoreWorks, type Work } from './panel.ts';
import type { JudgeSettings } from './schema.ts';

export const JUDGE_FOLDER = 'judge';

export interface BenchOptions {
  domain: Domain;
  settings: JudgeSettings;
  /** Absent where the cold start judges. */
  found: FoundChatModel | undefined;
  format: ChatFormat;
  coldStart: { sampler: Sampler; identity: string };
  /** Changes with all that decides the cold start's attempts. */
  baselineId: string;
  attempt: BaselineSource['attempt'];
  /** The run folder. Without one nothing is kept. */
  directory: string | undefined;
}

/** Restored only while it is being forked, so that a step's attempts do not all hold a sandbox at once. */
function forkable({ name, environment }: Domain, task: Task, { world: snapshot }: Work): Pick<Sandbox, 'fork'> {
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

export async function openBench(options: BenchOptions): Promise<Bench> {
  const { domain, settings, format, coldStart, attempt } = options;
  const folder = options.directory && join(options.directory, JUDGE_FOLDER, domain.name);
  const audit = folder ? await openJournal(join(folder, 'audit.jsonl')) : undefined;
  const accounts = folder ? await openAccounts(folder) : undefined;
  const lengthOf = (text: string): number => format.tokenizer.encode(text).length;
  const baselineFile = folder && join(folder, `cold-start.${options.baselineId}.jsonl`);
  const baselineOf = await openBaselines(baselineFile, { attempt, lengthOf });

  const found = options.found ?? localChatModel({ ...coldStart, format }, settings);
  const cache = folder && join(folder, 'cache');
  const { model, close } = found.open({ cache, before: accounts?.before, onUsage: accounts?.note });
  // ℓ₀ is measured here, so a group that is wholly over the limit means a wordy policy, which length should correct.
  const judge = createJudge(model, { ...settings, allTooLong: 'rank' }, found.isLocal);
  const hasCliff = settings.sigma !== null;

  return {
    usage: model.usage,

    async prepare(task, { purpose }, signal) {
      if (hasCliff || purpose === 'score')
        await baselineOf({ task, criterion: undefined }, purpose === 'score', signal);
    },

    async decide(graded, docket, occasion, signal) {
      const { task, criterion, reference } = docket;
      const isScoring = occasion.purpose === 'score';
      const baseline =
        hasCliff || isScoring ? await baselineOf({ task: graded, criterion }, isScoring, signal) : undefined;
      // A cold start that wrote nothing gives no measure of what is enough.
      const baseLength = (hasCliff && baseline?.baseLength) || undefined;
      const judgments: Judgment[] = [];

      const hear = async (works: readonly Work[]): Promise<Judgment> => {
        const shown = works.map(({ text, evidence }) => ({ text, evidence, length: lengthOf(text) }));
        const candidates = works.map((work, index) => ({
          ...at(shown, index),
          sandbox: work.world === undefined ? undefined : forkable(domain, task, work),
        }));
        const judgment = await judge
          .grade({ prompt: task.messages, criterion, reference, baseLength, candidates }, { signal })
          .catch((error: unknown) => {
            throw SpendingCapError.is(error) ? capError(domain, settings, error) : error;
          });
        judgments.push(judgment);
        await audit?.append({ ...occasion, task: task.id, baseLength, candidates: shown, ...judgment });
        await accounts?.saved();
        return judgment;
      };

      const rewards = await (isScoring && baseline
        ? scoreWorks(docket, baseline.rivals, baseline.attempts, hear)
        : rankWorks(docket, hear));
      const failure = judgments[0]?.failure;
      if (failure && judgments.every((judgment) => judgment.failure)) {
        throw new OutageError(`the judge failed: ${failure.reason}`);
      }
      return { rewards, judgments };
    },

    calibrate: (pairs, signal) =>
      calibrate(judge, pairs, { criterion: pairs[0]?.criterion ?? settings.criterion, padded: 0, signal }),

    async close() {
      await close();
      accounts?.note(model.usage());
      await accounts?.saved();
    },
  };
}
