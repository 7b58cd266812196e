/** A domain's judge: what the recipe says of it, and how a group is put to it for each purpose. */

import { type Environment, mean, OutageError, sum, type Task, TemperkitError } from '@temperkit/core';
import { anySignal } from '@temperkit/core/node';
import { membersOf } from '@temperkit/environments';
import type { Judgment } from '@temperkit/reward-judge';
import type { Domain } from '@temperkit/rollouts';
import type { StepMetrics, Warning } from '@temperkit/trainer';
import type { FoundChatModel } from '../chat-models/open.ts';
import { diagnosis } from '../diagnoses/diagnosis.ts';
import type { JudgeUsage } from '../results/summary.ts';
import type { JudgeSettings } from '../settings/judge.ts';
import { CHECKS_ONLY, type Decide, type JudgingContext } from './judging.ts';
import type { Lender } from './lending.ts';
import type { FiledPair } from './pairs.ts';
import type { JudgePurpose } from './scores.ts';
import type { JudgeSession } from './session.ts';

/** What a judge needs of a domain. `grading` is all that decides a reward. */
export interface JudgedDomain extends Domain {
  grading: Record<string, unknown>;
  /** Absent where the domain has none, or a grader file. */
  judge: DomainJudge | undefined;
}

/** What only a run can give a judge. */
export interface JudgeHost {
  session(): Promise<JudgeSession>;
  /** Changes with whatever the scores are measured against. */
  baselineId(): string;
  /** Aborts when the run ends. */
  signal: AbortSignal;
  /** The run waits for these before it ends. */
  underWay: Set<Promise<unknown>>;
  warn(warning: Warning): void;
}

export class DomainJudge {
  readonly settings: JudgeSettings;
  /** Absent where the cold start judges. */
  readonly found: FoundChatModel | undefined;
  /** What it is measured against, if the recipe says. */
  readonly pairs: readonly FiledPair[] | undefined;
  readonly lender: Lender;
  /** `startJudges` sets it. */
  host: JudgeHost | undefined;
  #hasWarned = false;
  #hasFailed = false;
  #ranked: { flipRate: number | null; candidates: number; tooLong: number }[] = [];

  constructor(
    settings: JudgeSettings,
    found: FoundChatModel | undefined,
    lender: Lender,
    pairs?: readonly FiledPair[],
  ) {
    this.lender = lender;
    this.pairs = pairs;
    this.settings = settings;
    this.found = found;
  }

  grade(environment: Environment, domain: string, use: JudgePurpose): Environment['grade'] {
    return async (task, attempts, context) => {
      const { host } = this;
      if (!host)
        throw new TemperkitError(`The judge of domains.${domain} can grade only while a run's stages are running.`);
      const signal = anySignal(host.signal, context?.signal);
      const prepare = async () => (await host.session()).prepare(task, use, signal);
      const decide: Decide = async (question) => {
        const deciding = (await host.session()).decide(task, question, use, signal);
        const { rewards, judgments } = await deciding.catch((error: unknown) => {
          if (OutageError.is(error)) this.#noteFailure(domain, error);
          throw error;
        });
        if (use.purpose === 'rank') this.#note(domain, task, judgments);
        return rewards;
      };
      const withJudging: JudgingContext = { ...context, judging: { purpose: use.purpose, prepare, decide } };
      const grading = environment.grade(task, attempts, withJudging);
      host.underWay.add(grading);
      return grading.finally(() => host.underWay.delete(grading));
    };
  }

  /** Of the training groups since the last call. */
  takeMetrics(): StepMetrics {
    const ranked = this.#ranked.splice(0);
    return {
      judgeFlipRate: mean(ranked.flatMap(({ flipRate }) => flipRate ?? [])),
      overLengthShare:
        sum(ranked.map(({ tooLong }) => tooLong)) / Math.max(1, sum(ranked.map(({ candidates }) => candidates))),
    };
  }

  #note(domain: string, task: Task, judgments: readonly Judgment[]): void {
    for (const { flipRate, rewards, audit } of judgments) {
      this.#ranked.push({ flipRate, candidates: rewards.length, tooLong: audit.tooLong?.length ?? 0 });
      if (this.#hasWarned || rewards.length < 2 || audit.tooLong?.length !== rewards.length) continue;
      this.#hasWarned = true;
      const message =
        `domains.${domain}: every attempt shown to the judge at task ${task.id} was over the length limit, so that ` +
        'group was ranked by length alone. If overLengthShare stays high, raise judge.sigma in a new run.';
      this.host?.warn({ message });
    }
  }

  /** A judge that always fails stops the run before it has a metric to show for it. */
  #noteFailure(domain: string, { message }: Error): void {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    const setting = `domains.${domain}.judge`;
    const text = `A group got no verdict, since ${message.replace(/\.$/, '')}. Check ${setting}, and its replies in judge/${domain}/audit.jsonl.`;
    this.host?.warn(diagnosis('judge-failing', { setting }, text));
  }
}

/** The domain as it is graded for this purpose. One with no judge is graded alike for all. */
export function judged<Own extends JudgedDomain>(domain: Own, use: JudgePurpose): Own {
  const { name, environment, judge } = domain;
  if (!environment || !judge) return domain;
  return { ...domain, environment: { ...membersOf(environment), grade: judge.grade(environment, name, use) } };
}

/** The domain as its checks alone grade it, for budgets, distillation and synthesis. Its judge is not asked. */
export function checksOnly<Own extends JudgedDomain>(domain: Own): Own {
  const { environment, judge } = domain;
  if (!environment || !judge) return domain;
  const grade: Environment['grade'] = (task, attempts, context) => {
    const withJudging: JudgingContext = { ...context, judging: CHECKS_ONLY };
    return environment.grade(task, attempts, withJudging);
  };
  return { ...domain, environment: { ...membersOf(environment), grade } };
}

/** Measures a judge that has labelled pairs, and returns what it has used. */
export async function judgeUsageOf(
  { name, judge }: JudgedDomain,
  signal: AbortSignal | undefined,
): Promise<JudgeUsage[]> {
  const session = await judge?.host?.session();
  if (!judge || !session) return [];
  const calibration = judge.pairs && (await session.calibrate(judge.pairs, signal));
  return [{ domain: name, ...session.usage(), ...(calibration && { calibration }) }];
}
