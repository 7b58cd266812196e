/** A domain's judge: what the recipe says of it, and how a group is put before it on each occasion. */

import { type Environment, mean, sum, type Task, type Trajectory } from '@temperkit/core';
import type { Judgment } from '@temperkit/reward-judge';
import { membersOf } from '../agents/members.ts';
import type { FoundChatModel } from '../chat-models/open.ts';
import type { StepMetrics } from '../events.ts';
import { CHECKS_ONLY, type Decide, type JudgingContext } from './judging.ts';
import type { Lender } from './lending.ts';
import type { FiledPair } from './pairs.ts';
import type { Bench, Docket, Occasion } from './panel.ts';
import type { JudgeSettings } from './schema.ts';

/** How a run opens the bench, which it cannot do before it has a cold start. */
export interface Seat {
  bench(): Promise<Bench>;
  /** Changes with whatever the scores are measured against. */
  baselineId(): string;
  /** Aborts when the run ends. */
  signal: AbortSignal;
  /** Keeps the run open until the work has ended. */
  hold<T>(work: Promise<T>): Promise<T>;
  warn(message: string): void;
}

/** What a judge needs of a domain. */
interface Graded {
  name: string;
  environment: Environment | undefined;
  grading: Record<string, unknown>;
  judge: DomainJudge | undefined;
}

export class DomainJudge {
  readonly settings: JudgeSettings;
  /** Absent where the cold start judges. */
  readonly found: FoundChatModel | undefined;
  /** What it is measured against, if the recipe says. */
  readonly pairs: readonly FiledPair[] | undefined;
  readonly lender: Lender;
  #hasWarned = false;
  #seat: Seat | undefined;
  #heard: { flipRate: number | null; candidates: number; tooLong: number }[] = [];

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

  /** Whether the group whose `grade` was given this signal is waiting for the judge. */
  isDeciding(signal: AbortSignal | undefined): boolean {
    return this.lender.isDeciding(signal);
  }

  seat(seat: Seat): void {
    this.#seat = seat;
  }

  /** What the environment would show its judge of these attempts. */
  async docketsOf(
    environment: Environment,
    task: Task,
    attempts: readonly Trajectory[],
    signal: AbortSignal,
  ): Promise<Docket[]> {
    const dockets: Docket[] = [];
    const decide: Decide = (docket) => {
      dockets.push(docket);
      return CHECKS_ONLY.decide(docket);
    };
    const context: JudgingContext = { signal, judging: { ...CHECKS_ONLY, purpose: Symbol('baseline'), decide } };
    await environment.grade(task, attempts, context);
    return dockets;
  }

  /** The domain with its judge in session. As it was loaded, it refuses to grade. */
  convene<Domain extends Graded>(domain: Domain, occasion: Occasion): Domain {
    const { environment, grading } = domain;
    const seat = this.#seat;
    if (!environment || !seat) throw new Error(`the judge of ${domain.name} is in use before it has a seat`);

    const grade: Environment['grade'] = async (task, attempts, context) => {
      const signal = AbortSignal.any([seat.signal, ...(context?.signal ? [context.signal] : [])]);
      const prepare = async () => (await seat.bench()).prepare(task, occasion, signal);
      const decide: Decide = async (docket) => {
        const { rewards, judgments } = await (await seat.bench()).decide(task, docket, occasion, signal);
        if (occasion.purpose === 'rank') this.#note(domain.name, task, judgments);
        return rewards;
      };
      const withJudging: JudgingContext = { ...context, judging: { purpose: occasion.purpose, prepare, decide } };
      return seat.hold(environment.grade(task, attempts, withJudging));
    };
    return {
      ...domain,
      environment: { ...membersOf(environment), grade },
      grading: { ...grading, against: seat.baselineId() },
    };
  }

  /** Of the training groups since the last call. */
  takeMetrics(): StepMetrics {
    const heard = this.#heard.splice(0);
    return {
      judgeFlipRate: mean(heard.flatMap(({ flipRate }) => flipRate ?? [])),
      overLengthShare:
        sum(heard.map(({ tooLong }) => tooLong)) / Math.max(1, sum(heard.map(({ candidates }) => candidates))),
    };
  }

  #note(domain: string, task: Task, judgments: readonly Judgment[]): void {
    for (const { flipRate, rewards, audit } of judgments) {
      this.#heard.push({ flipRate, candidates: rewards.length, tooLong: audit.tooLong?.length ?? 0 });
      if (this.#hasWarned || rewards.length < 2 || audit.tooLong?.length !== rewards.length) continue;
      this.#hasWarned = true;
      this.#seat?.warn(
        `domains.${domain}: every attempt shown to the judge at task ${task.id} was over the length limit, so that ` +
          'group was ranked by length alone. If overLengthShare stays high, raise judge.sigma in a new run.',
      );
    }
  }
}

/** The domain as it is graded on this occasion. One with no judge is graded alike on all. */
export const judged = <Domain extends Graded>(domain: Domain, occasion: Occasion): Domain =>
  domain.judge?.convene(domain, occasion) ?? domain;

/** The domain as its checks alone grade it, for budgets, distillation and synthesis. Its judge is not asked. */
export function checksOnly<Domain extends Graded>(domain: Domain): Domain {
  const { environment, judge } = domain;
  if (!environment || !judge) return domain;
  const grade: Environment['grade'] = (task, attempts, context) => {
    const withJudging: JudgingContext = { ...context, judging: CHECKS_ONLY };
    return environment.grade(task, attempts, withJudging);
  };
  return { ...domain, environment: { ...membersOf(environment), grade } };
}
