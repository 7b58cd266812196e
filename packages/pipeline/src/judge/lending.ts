/**
 * Lends a domain's judge to an environment that chooses what the judge reads.
 *
 * The judge is an argument of `grade`. An environment may also keep the judge that its factory was given. A question
 * to that one is matched to its group by what it carries, and one that matches none is an error, never a score.
 */

import {
  type Environment,
  InputError,
  type JudgeRequest,
  type Reward,
  type Task,
  type Trajectory,
} from '@temperkit/core';
import { anySignal } from '@temperkit/core/node';
import type { Judging } from './judging.ts';

/** One call of `grade` that is under way. */
interface Loan {
  task: Task;
  judging: Judging;
  /** Unique to this call. */
  signal: AbortSignal;
  /** Questions that the judge has yet to answer. */
  pending: number;
  errors: unknown[];
}

const unmatched = ({ task }: JudgeRequest): InputError =>
  new InputError(
    `The environment asked its judge about task "${task.id}", which is not being graded, or is for two purposes at ` +
      'once. Ask the judge that grade is given, before grade ends: grade(task, attempts, { judge }).',
  );

/** An environment would take an error for a bad verdict, and ask again or hide it. So `grade` throws it at its end. */
function fail(loans: readonly Loan[], error: unknown, { candidates }: JudgeRequest): Reward[] {
  for (const { errors } of loans) errors.push(error);
  return candidates.map(() => null);
}

export class Lender {
  readonly #loans = new Set<Loan>();
  readonly #mayQueue: boolean;

  /** `mayQueue` is for a user's code, which may grade one group at a time. */
  constructor(mayQueue: boolean) {
    this.#mayQueue = mayQueue;
  }

  /** The judge for an environment's factory. */
  readonly judge = async (request: JudgeRequest): Promise<Reward[]> => {
    const open = [...this.#loans];
    const bySignal = open.filter(({ signal }) => signal === request.signal);
    const matches = bySignal.length > 0 ? bySignal : open.filter(({ task }) => task.id === request.task.id);
    const isClear = new Set(matches.map(({ judging }) => judging.purpose)).size === 1;
    if (isClear || open.length === 0) return this.#ask(matches, request);
    return fail(open, unmatched(request), request);
  };

  async grade(
    environment: Environment,
    task: Task,
    attempts: readonly Trajectory[],
    judging: Judging,
    given?: AbortSignal,
  ): Promise<Reward[]> {
    // Left to the first question, the cold start's attempts would join the queue behind the group that waits for them.
    if (this.#mayQueue) await judging.prepare();
    const signal = anySignal(given);
    const loan: Loan = { task, judging, signal, pending: 0, errors: [] };
    const judge = (request: JudgeRequest) => this.#ask(this.#loans.has(loan) ? [loan] : [], request);
    this.#loans.add(loan);
    let rewards: Reward[] = [];
    try {
      rewards = await environment.grade(task, attempts, { signal, judge });
    } catch (error) {
      loan.errors.push(error);
    }
    this.#loans.delete(loan);
    if (loan.errors.length > 0) throw loan.errors[0];
    return rewards;
  }

  isDeciding(signal: AbortSignal | undefined): boolean {
    return [...this.#loans].some((loan) => loan.pending > 0 && loan.signal === signal);
  }

  /** Any of `loans` will do, since they are of one task and one purpose. */
  async #ask(loans: readonly Loan[], request: JudgeRequest): Promise<Reward[]> {
    const loan = loans.at(-1);
    if (!loan) throw unmatched(request);
    const { task, criterion, reference, candidates, evidence } = request;
    const submissions = candidates.map((text, index) => ({ text, evidence: evidence?.[index] }));
    loan.pending++;
    try {
      return await loan.judging.decide({ task, criterion, reference, submissions });
    } catch (error) {
      return fail(loans, error, request);
    } finally {
      loan.pending--;
    }
  }
}
