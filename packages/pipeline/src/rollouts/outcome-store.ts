import { openJournal } from '@temperkit/core/node';
import { z } from 'zod';
import { type Outcomes, outcomesSchema } from '../folder/state.ts';
import { type GradedAttempt, outcomeOf } from './grading.ts';

const lineSchema = z.object({ formatVersion: z.literal(1), task: z.string(), attempts: outcomesSchema });

/** A file with a line for each measured task, so that a measurement resumes where it stopped. */
export interface OutcomeStore {
  /** By task id. */
  stored: ReadonlyMap<string, Outcomes>;
  /** An agent's line has its harness and each whole conversation. */
  add(task: string, attempts: readonly GradedAttempt[], agent?: { harness: object | undefined }): Promise<void>;
}

export async function openOutcomeStore(file: string): Promise<OutcomeStore> {
  const journal = await openJournal(file);
  const stored = new Map<string, Outcomes>();
  for await (const value of journal.read()) {
    const { data } = lineSchema.safeParse(value);
    if (data) stored.set(data.task, data.attempts);
  }

  return {
    stored,
    add(task, graded, agent) {
      const attempts = graded.map((attempt) => {
        const { messages } = attempt.trajectory;
        return { ...outcomeOf(attempt), reply: messages.at(-1), ...(agent && { messages }) };
      });
      return journal.append({ task, ...agent, attempts });
    },
  };
}
