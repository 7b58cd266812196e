import { appendFile, mkdir, readFile, truncate } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import { ifMissing, readLines } from '../folder/files.ts';
import { type Outcomes, outcomesSchema } from '../folder/state.ts';
import type { GradedAttempt } from './grading.ts';

const lineSchema = z.object({ formatVersion: z.literal(1), task: z.string(), attempts: outcomesSchema });

/** A file with a line for each measured task, so that a measurement resumes where it stopped. */
export interface OutcomeStore {
  /** By task id. */
  stored: ReadonlyMap<string, Outcomes>;
  /** An agent's line has its harness and each whole conversation. */
  add(task: string, attempts: readonly GradedAttempt[], agent?: { harness: object | undefined }): Promise<void>;
}

export async function openOutcomeStore(file: string): Promise<OutcomeStore> {
  await mkdir(dirname(file), { recursive: true });
  const bytes = await readFile(file).catch(ifMissing);
  if (bytes) await truncate(file, bytes.lastIndexOf('\n') + 1);
  const stored = new Map<string, Outcomes>();
  for await (const value of readLines(file)) {
    const { data } = lineSchema.safeParse(value);
    if (data) stored.set(data.task, data.attempts);
  }

  // One write at a time, and none after a failed one, so only the last line can be torn.
  let writing = Promise.resolve();
  return {
    stored,
    add(task, graded, agent) {
      const attempts = graded.map(({ reward, used, trajectory: { stopReason, messages } }) => ({
        reward,
        used,
        stopReason,
        reply: messages.at(-1),
        ...(agent && { messages }),
      }));
      writing = writing.then(() =>
        appendFile(file, `${JSON.stringify({ formatVersion: 1, task, ...agent, attempts })}\n`),
      );
      return writing;
    },
  };
}
