/**
 * A domain's judge, as its environment sees it.
 *
 * An environment asks its judge the same question whether a group is being trained on, scored, or only checked, and may
 * be a user's code. So the occasion travels around it, in the asynchronous context of `grade`.
 */
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Environment, JudgeRequest, Reward, Task, Trajectory } from '@temperkit/core';
import type { Judgment } from '@temperkit/reward-judge';
import { membersOf } from '../agents/members.ts';
import type { FoundChatModel } from '../chat-models/open.ts';
import type { StepMetrics } from '../events.ts';
import { mean, sum } from '../statistics.ts';
import type { FiledPair } from './pairs.ts';
import type { Bench, Docket, Occasion } from './panel.ts';
import type { JudgeSettings } from './schema.ts';

type Decide = (docket: Docket) => Promise<Reward[]>;

/** How a run opens the bench, which it cannot do before it has a cold start. */
export interface Seat {
  bench(): Promise<Bench>;
  /** Changes with whatever the scores are measured against. */
  baselineId(): string;
  /** Aborts when the run ends. */
  signal: AbortSignal;
  /** Keeps the run open until the work has ended. */
  hold<T>(work: Promise<T>): Promise<T>;
}

/** What a judge needs of a domain. */
interface Graded {
  name: string;
  environment: Environment | undefined;
  grading: Record<string, unknown>;
  judge: DomainJudge | undefined;
}

/** Where only the checks matter, as for budgets and in distillation, all that passes them is good. No model is called. */
const passAll: Decide = async ({ works }) => works.map(() => 1);

export class DomainJudge {
  readonly settings: JudgeSettings;
  /** Absent where the cold start judges. */
  readonly found: FoundChatModel | undefined;
  /** What it is measured against, if the recipe says. */
  readonly pairs: readonly FiledPair[] | undefined;
  readonly #occasion = new AsyncLocalStorage<Decide>();
  #seat: Seat | undefined;
  #heard: { flipRate: number | null; candidates: number; tooLong: number }[] = [];

  constructor(settings: JudgeSettings, found: FoundChatModel | undefined, pairs?: readonly FiledPair[]) {
    this.pairs = pairs;
    this.settings = settings;
    this.found = found;
  }

  readonly decide: Decide = (docket) => (this.#occasion.getStore() ?? passAll)(docket);

  /** The `GroupGrader` for an environment that chooses what its judge reads. */
  readonly grader = ({ task, criterion, reference, candidates, evidence }: JudgeRequest): Promise<Reward[]> => {
    const works = candidates.map((text, index) => ({ text, evidence: evidence?.[index] }));
    return this.decide({ task, criterion, reference, works });
  };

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
    const note: Decide = (docket) => {
      dockets.push(docket);
      return passAll(docket);
    };
    await this.#occasion.run(note, () => environment.grade(task, attempts, { signal }));
    return dockets;
  }

  /** The domain with its judge in session. As it was loaded, only its checks count. */
  convene<Domain extends Graded>(domain: Domain, occasion: Occasion): Domain {
    const { environment, grading } = domain;
    const seat = this.#seat;
    if (!environment || !seat) throw new Error(`the judge of ${domain.name} is in use before it has a seat`);

    const grade: Environment['grade'] = async (task, attempts, context) => {
      const signal = AbortSignal.any([seat.signal, ...(context?.signal ? [context.signal] : [])]);
      // An environment would take an error for a bad verdict, and ask again. The spending cap must reach the run.
      const errors: unknown[] = [];
      const decide: Decide = async (docket) => {
        try {
          const { rewards, judgments } = await (await seat.bench()).decide(docket, occasion, signal);
          if (occasion.purpose === 'rank') this.#note(judgments);
          return rewards;
        } catch (error) {
          errors.push(error);
          return docket.works.map(() => null);
        }
      };
      const rewards = await seat.hold(this.#occasion.run(decide, () => environment.grade(task, attempts, context)));
      if (errors.length > 0) throw errors[0];
      return rewards;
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

  #note(judgments: readonly Judgment[]): void {
    for (const { flipRate, rewards, audit } of judgments) {
      this.#heard.push({ flipRate, candidates: rewards.length, tooLong: audit.tooLong?.length ?? 0 });
    }
  }
}

/** The domain as it is graded on this occasion. One with no judge is graded alike on all. */
export const judged = <Domain extends Graded>(domain: Domain, occasion: Occasion): Domain =>
  domain.judge?.convene(domain, occasion) ?? domain;
