import { InputError, parseInput, type Reward, type Task, type Trajectory } from '@temperkit/core';
import { z } from 'zod';
import { checkJudge, type Entry, type JudgeOptions, settle } from '../judge.ts';
import { column } from '../parse.ts';
import { finalReply } from '../reply.ts';
import type { Verifier } from '../verifier.ts';
import { areSameCalls } from './calls.ts';
import { argumentsOf, toolsSchema } from './tools.ts';

const CRITERION =
  'The candidate serves the user as well as the reference, in any words. It states nothing that the conversation does ' +
  'not bear out, and claims no action that was not taken.';

export const replaySettingsSchema = z.strictObject({
  freeText: z
    .array(z.string().min(1))
    .default([])
    .describe('Arguments that may be worded freely: "note" or "tool.note".'),
  anyReply: z.boolean().default(false).describe('With no judge, rewards any text where the log made no call.'),
  criterion: z.string().min(1).default(CRITERION).describe('What the judge grades a reply by.'),
});

export type ReplayOptions = z.input<typeof replaySettingsSchema> & JudgeOptions;

const callSchema = z.object({
  id: z.string(),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
const loggedSchema = z.object({ content: z.string(), tool_calls: z.array(callSchema) });
const FIX = 'Make tasks from a log with readReplayTasks.';

/** The next message of a logged conversation. Calls must be the log's, and a judge scores a reply. No tool runs. */
export function replayEnvironment({ judge, onJudgeError, ...rest }: ReplayOptions = {}): Verifier {
  const { freeText, anyReply, criterion } = parseInput(replaySettingsSchema, rest, 'The replay environment');
  checkJudge(judge, 'The replay environment');
  const declaredTools = (task: Task) => column(task, 'tools', toolsSchema, FIX);

  function expectationOf(task: Task) {
    const [logged, tools] = [column(task, 'logged', loggedSchema, FIX), declaredTools(task)];
    for (const call of logged.tool_calls) {
      const where = `Task "${task.id}": the log's call to ${JSON.stringify(call.function.name)}`;
      if (!argumentsOf(call)) throw new InputError(`${where} has arguments that are not a JSON object.`);
      if (tools.some((tool) => tool.function.name === call.function.name)) continue;
      throw new InputError(`${where} is to a tool that its "tools" column does not declare.`);
    }
    if (logged.tool_calls.length > 0 || judge || anyReply) return { logged, tools };
    throw new InputError(
      `Task "${task.id}": the log replies in text, which no rule grades. Add a judge, or set anyReply.`,
    );
  }

  return {
    declaredTools,
    check: (task) => void expectationOf(task),
    async grade(task, attempts, { signal } = {}) {
      const { logged, tools } = expectationOf(task);
      const outcomeOf = (attempt: Trajectory): Reward | Entry => {
        if (attempt.stopReason === 'error') return null;
        const last = attempt.messages.at(-1);
        if (attempt.stopReason !== 'stop' || last?.role !== 'assistant') return 0;
        if (!areSameCalls(last.tool_calls ?? [], logged.tool_calls, tools, freeText)) return 0;
        if (logged.tool_calls.length > 0) return 1;
        const candidate = finalReply(attempt).trim();
        if (candidate === '') return 0;
        return judge ? { candidate } : 1;
      };
      const outcomes = attempts.map(outcomeOf);
      return settle(outcomes, { task, criterion, reference: logged.content, signal }, { judge, onJudgeError });
    },
  };
}
