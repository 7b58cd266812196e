import { isDeepStrictEqual } from 'node:util';
import { OutageError, type Task } from '@temperkit/core';
import { type CallContext, failed, type Outcome, outcomeOf, whyNoAnswer } from '../challenge.ts';
import type { Files } from '../files.ts';
import type { Runner } from '../run.ts';
import { type Answers, answersSchema, callerScript, checkerScript, checkSchema } from './scripts.ts';
import type { Stub } from './stub.ts';
import { MisuseError } from './usage.ts';

/** One more than the longest chain of calls in which each takes the result of the one before. */
const MAX_ROUNDS = 16;

export interface Replay {
  task: Task;
  stub: Stub;
  tests: string;
  checker: Runner;
  caller: Runner;
}

/**
 * Tests a function that never shares a sandbox with its tests. They run first to find the calls that they make; the
 * agent's code answers those elsewhere; they run again on the answers, until they make just the calls that it saw.
 */
export async function testByReplay(replay: Replay, files: Files, context: CallContext): Promise<Outcome> {
  const { task, stub, tests, checker, caller } = replay;
  let calls: string[] = [];
  let answers: Answers = [];
  for (let round = 0; round <= MAX_ROUNDS; round++) {
    const checked = await checker.script({}, checkerScript(stub, tests, calls, answers), checkSchema, context);
    const check = checked.answer;
    if (!check) {
      // Until the agent's answers come in, a failure cannot be its doing.
      if (round === 0) throw new OutageError(`The tests of task "${task.id}" did not run. ${whyNoAnswer(checked)}`);
      return failed(`The tests could not use the results. ${whyNoAnswer(checked)}`);
    }
    if (round === 0 && (check.passesFunction || check.calls.length === 0)) {
      const misuse = check.passesFunction ? 'pass a function to' : 'never call';
      throw new MisuseError(task, stub, misuse, check.failures[0]);
    }
    if (!check.guessed && isDeepStrictEqual(check.calls, calls)) {
      return check.assertions > 0 ? outcomeOf(check.assertions, check.failures) : failed('No assertion was reached.');
    }
    calls = check.calls;
    const called = await caller.script(
      files,
      callerScript(stub.name, calls),
      answersSchema.length(calls.length),
      context,
    );
    if (!called.answer) return failed(whyNoAnswer(called));
    answers = called.answer;
  }
  return failed(`The tests still made new calls after ${MAX_ROUNDS} rounds.`);
}
