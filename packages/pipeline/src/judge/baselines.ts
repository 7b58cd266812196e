/** What the frozen cold start does on each task: its length ℓ₀, and the replies that later models are scored against. */

import { estimateBudget } from '@temperkit/budget-control';
import { type Json, OutageError, type Task, type Trajectory } from '@temperkit/core';
import { digest, openJournal } from '@temperkit/core/node';
import { z } from 'zod';
import type { Question } from './scores.ts';

const submissionSchema = z.object({
  text: z.string(),
  evidence: z.string().optional(),
  world: z.custom<Json>().optional(),
});

const lineSchema = z.object({
  key: z.string(),
  task: z.string(),
  attempts: z.int().min(1),
  /** The median of the tokens that an attempt wrote, thinking aside. It is ℓ₀ where nothing reached the judge. */
  written: z.number(),
  /** An environment may put several questions to its judge about one task. */
  questions: z.array(z.object({ criterion: z.string(), baseLength: z.number(), rivals: z.array(submissionSchema) })),
});
type Line = z.output<typeof lineSchema>;

export interface Baseline {
  baseLength: number;
  attempts: number;
  rivals: Question['submissions'];
}

export interface BaselineSource {
  /** Samples the cold start, and returns the attempts with what the environment would show its judge of them. */
  attempt(task: Task, signal: AbortSignal): Promise<{ attempts: Trajectory[]; questions: Question[] }>;
  lengthOf(text: string): number;
}

/** Rivals are kept only if asked for: training needs none, and each may hold a whole workspace. */
export type Baselines = (
  question: Pick<Question, 'task' | 'criterion'>,
  keepRivals: boolean,
  signal: AbortSignal,
) => Promise<Baseline>;

const median = (lengths: readonly number[]): number => estimateBudget(lengths.map((used) => ({ used, correct: true })));

/** Rivals' workspaces may be too large for one string. */
function isWritable(line: Line): boolean {
  try {
    JSON.stringify(line);
    return true;
  } catch {
    return false;
  }
}

/** Measures each task at its first use, and never again. With no `file` nothing outlasts the process. */
export async function openBaselines(file: string | undefined, source: BaselineSource): Promise<Baselines> {
  const journal = file === undefined ? undefined : await openJournal(file);
  const known = new Map<string, Promise<Line>>();
  for await (const value of journal?.read() ?? []) {
    const { data } = lineSchema.safeParse(value);
    if (data) known.set(data.key, Promise.resolve(data));
  }

  async function measure(key: string, task: Task, keepRivals: boolean, signal: AbortSignal): Promise<Line> {
    const { attempts, questions } = await source.attempt(task, signal);
    if (attempts.length === 0) throw new OutageError(`The cold start lost every attempt at task ${task.id}.`);
    const criteria = [...new Set(questions.map(({ criterion }) => criterion))].map((criterion) => {
      const submissions = questions.flatMap((question) =>
        question.criterion === criterion ? question.submissions : [],
      );
      const baseLength = median(submissions.map(({ text }) => source.lengthOf(text)));
      return { criterion: criterion ?? '', baseLength, rivals: keepRivals ? submissions : [] };
    });
    const written = median(attempts.map(({ tokenCounts }) => tokenCounts.response + tokenCounts.toolArguments));
    const line = { key, task: task.id, attempts: attempts.length, written, questions: criteria };
    // Otherwise it stays in memory, and a resume measures it again from the same seeds.
    if (isWritable(line)) await journal?.append(line);
    return line;
  }

  return async ({ task, criterion = '' }, keepRivals, signal) => {
    const key = digest([task.id, task.messages, task.answer, task.metadata, keepRivals]);
    const measuring = known.get(key) ?? measure(key, task, keepRivals, signal);
    known.set(key, measuring);
    const { attempts, written, questions } = await measuring.catch((error: unknown) => {
      known.delete(key);
      throw error;
    });
    const { baseLength = written, rivals = [] } = questions.find((each) => each.criterion === criterion) ?? {};
    return { baseLength, attempts, rivals };
  };
}
