import { isDeepStrictEqual } from 'node:util';
import { OutageError, type Task } from '@temperkit/core';
import type { Runners } from '../as-in-node.ts';
import { type CallContext, failed, type Outcome, outcomeOf, whyNoAnswer } from '../challenge.ts';
import type { Files } from '../files.ts';
import { failsWithoutAsserting } from './instrument.ts';
import { type Answers, answersSchema, callerScript, checkerScript, checkSchema } from './scripts.ts';
import type { Stub } from './stub.ts';
import { MisuseError } from './usage.ts';

/** One more than the longest chain of calls in which each takes the result of the one before. */
const MAX_ROUNDS = 64;

export interface Replay {
  task: Task;
  stub: Stub;
  tests: string;
  runners: Runners;
}

/**
 * Tests a function that never shares a sandbox with its tests. They run first to find the calls that they make; the
 * agent's code answers those elsewhere; they run again on the answers, until they make just the calls that it saw.
 */
export async function testByReplay(replay: Replay, files: Files, context: CallContext): Promise<Outcome> {
  const { task, stub, tests, runners } = replay;
  let calls: string[] = [];
  let answers: Answers = [];
  for (let round = 0; round <= MAX_ROUNDS; round++) {
    const checked = await runners.tests.script({}, checkerScript(stub, tests, calls, answers), checkSchema, context);
    const check = checked.answer;
    if (!check) {
      // Until the agent's answers come in, a failure cannot be its doing.
      if (round === 0) throw new OutageError(`The tests of task "${task.id}" did not run. ${whyNoAnswer(checked)}`);
      return failed(`The tests could not use the results. ${whyNoAnswer(checked)}`);
    }
    if (check.passesFunction) throw new MisuseError(task, stub, 'pass a function to');
    if (round === 0 && check.calls.length === 0) throw new MisuseError(task, stub, 'never call', check.failures[0]);
    if (!check.guessed && isDeepStrictEqual(check.calls, calls)) {
      if (check.callsResult) throw new MisuseError(task, stub, 'call a function that they get from');
      const isChecked = check.assertions > 0 || failsWithoutAsserting(`${stub.helpers}\n${tests}`);
      return isChecked ? outcomeOf(Math.max(1, check.assertions), check.failures) : failed('No assertion was reached.');
    }
    // A wrong result can keep a loop of the tests going for ever.
    if (round === MAX_ROUNDS && check.failures[0]) return failed(`A test failed: ${check.failures[0]}`);
    calls = check.calls;
    const called = await runners.code.script(
      files,
      callerScript(stub.name, calls),
      answersSchema.length(calls.length),
      context,
    );
    if (!called.answer) return failed(whyNoAnswer(called));
    answers = called.answer;
  }
  throw new OutageError(`The tests of task "${task.id}" still made new calls after ${MAX_ROUNDS} rounds.`);
}
