import { InputError, parseInput, type Task } from '@temperkit/core';
import { z } from 'zod';
import { checkJudge, type JudgeOptions, settle } from '../judge.ts';
import { column, optionalColumn } from '../parse.ts';
import { finalReply } from '../reply.ts';
import { createVerifier, type Verifier } from '../verifier.ts';
import { CHECKS, type Check, INSTRUCTION_IDS } from './checks.ts';
import { loadLanguageTest } from './language.ts';

export const instructionsSettingsSchema = z.strictObject({
  keepTrivial: z.boolean().default(false).describe('Keeps tasks whose instructions a stock reply would follow.'),
});

export type InstructionsOptions = z.input<typeof instructionsSettingsSchema> & JudgeOptions;

const STOCK_REPLIES = ['Done.', 'I have followed all of the instructions.', 'Sorry, I cannot help with that.'];
const CRITERION = 'The reply does what was asked, with real content. Its format has been checked: do not grade that.';

function checksOf(task: Task): Check[] {
  const fix = 'Give it a list such as ["punctuation:no_comma"], with the arguments of each in "kwargs".';
  const ids = column(task, 'instruction_id_list', z.array(z.enum(INSTRUCTION_IDS)).min(1), fix);
  const args = optionalColumn(task, 'kwargs', z.array(z.unknown()).length(ids.length, 'expected one an instruction'));
  return ids.map((id, i) => parseInput(CHECKS[id], args?.[i] ?? {}, `Task "${task.id}", the kwargs of ${id}`));
}

/** Whether a reply follows each of a task's instructions, in order. An empty one follows none. */
export async function checkInstructions(task: Task, reply: string): Promise<boolean[]> {
  const isIn = await loadLanguageTest();
  return checksOf(task).map((check) => reply.trim() !== '' && check(reply, isIn));
}

/** Scores 1 when the reply follows all of a task's instructions. With a judge, that reply gets the judge's score. */
export function instructionsEnvironment({ judge, onJudgeError, ...rest }: InstructionsOptions = {}): Verifier {
  const { keepTrivial } = parseInput(instructionsSettingsSchema, rest, 'The instructions environment');
  checkJudge(judge, 'The instructions environment');
  return {
    check(task) {
      const checks = checksOf(task);
      if (keepTrivial || judge) return;
      const stock = STOCK_REPLIES.find((reply) => checks.every((check) => check(reply, (_, code) => code === 'en')));
      if (stock === undefined) return;
      throw new InputError(`Task "${task.id}" would reward the reply "${stock}" Add a judge, or set keepTrivial.`);
    },
    async grade(task, attempts, { signal } = {}) {
      const [checks, isIn] = [checksOf(task), await loadLanguageTest()];
      const follows = (reply: string) => checks.every((check) => check(reply, isIn));
      const rewards = await createVerifier(() => follows).grade(task, attempts);
      if (!judge) return rewards;
      const outcomes = attempts.map((attempt, i) =>
        rewards[i] ? { candidate: finalReply(attempt) } : (rewards[i] ?? null),
      );
      return settle(outcomes, { task, criterion: CRITERION, signal }, { judge, onJudgeError });
    },
  };
}
