import { InputError, parseInput, type Reward, type Task, type Trajectory } from '@temperkit/core';
import { z } from 'zod';
import { defineWorld } from '../define.ts';
import { countWords } from '../instructions/counting.ts';
import { checkJudge, type Entry, type Judge, type JudgeOptions, settle } from '../judge.ts';
import { optionalColumn } from '../parse.ts';
import { type WorldEnvironment, worldOf } from '../verifier.ts';
import { passagesOf, type ReadingState, readingTools, resultsField } from './reading.ts';
import { createShelf, type ShelfOptions } from './shelf.ts';

const CRITERION =
  'The report answers the whole question, clearly and to the point. Each of its claims is borne out by the evidence.';

export const researchSettingsSchema = z.strictObject({
  results: resultsField,
  maxWords: z.int().min(1).default(500).describe('The longest report. Judges favour length, so a rule bounds it.'),
  criterion: z
    .string()
    .min(1)
    .default(CRITERION)
    .describe('What the judge grades by, where a task has no "criterion".'),
  evidenceChars: z.int().min(1).default(16_000).describe("How much of a report's sources the judge is shown."),
});

export type ResearchOptions = z.input<typeof researchSettingsSchema> & ShelfOptions & JudgeOptions & { judge: Judge };

type ResearchState = ReadingState & { report: null | { text: string; sources: string[] } };

/** Keeps the bound on length for text with no spaces. */
const CHARS_A_WORD = 20;
const WHO = 'The research environment';

/** Research that ends in a saved report. The judge reads it beside the passages that it cites, and never the reply. */
export function researchEnvironment({ documents, judge, onJudgeError, ...rest }: ResearchOptions): WorldEnvironment {
  const { results, maxWords, criterion, evidenceChars } = parseInput(researchSettingsSchema, rest, WHO);
  checkJudge(judge ?? null, WHO);
  const libraryOf = createShelf({ documents }, WHO);
  const criterionOf = (task: Task) =>
    optionalColumn(task, 'criterion', z.union([z.string(), z.array(z.string()).transform((all) => all.join('\n'))])) ??
    criterion;

  const world = defineWorld<ResearchState>({
    instructions: () =>
      `Research this in the documents, then call save_report with at most ${maxWords} words. Only that report is read.`,
    setup(task) {
      libraryOf(task);
      criterionOf(task);
      return { seen: [], report: null };
    },
    tools: (tool) => [
      ...readingTools(tool, libraryOf, results),
      tool({
        name: 'save_report',
        description: 'Saves the report, in place of any earlier one.',
        parameters: z.strictObject({
          text: z
            .string()
            .trim()
            .min(1)
            .max(CHARS_A_WORD * maxWords),
          sources: z.array(z.string()).min(1).describe('The names of the documents that it rests on.'),
        }),
        run({ text, sources }, { state, task }) {
          const words = countWords(text);
          if (words > maxWords) throw new InputError(`Not saved: it has ${words} words, and the limit is ${maxWords}.`);
          const names = sources.map((name) => {
            const read = passagesOf(libraryOf(task), name).find(({ id }) => state.seen.includes(id));
            if (read) return read.name;
            throw new InputError(`Not saved: you have not read ${JSON.stringify(name)}.`);
          });
          state.report = { text, sources: [...new Set(names)] };
          return 'Saved.';
        },
      }),
    ],
  });

  function outcomeOf(task: Task, attempt: Trajectory): Reward | Entry {
    if (attempt.stopReason === 'error') return null;
    const { seen, report } = worldOf(task, attempt) as unknown as ResearchState;
    if (!report) return 0;
    const read = seen.flatMap((id) => libraryOf(task).passages[id] ?? []);
    const cited = read
      .filter(({ name }) => report.sources.includes(name))
      .map(({ name, text }) => `[${name}]\n${text}`);
    return { candidate: report.text, evidence: cited.join('\n\n').slice(0, evidenceChars) };
  }

  return {
    ...world,
    async grade(task, attempts, { signal } = {}) {
      const request = { task, criterion: criterionOf(task), reference: task.answer, signal };
      const outcomes = attempts.map((attempt) => outcomeOf(task, attempt));
      return settle(outcomes, request, { judge, onJudgeError });
    },
  };
}
