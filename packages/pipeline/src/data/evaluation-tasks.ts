/** The validation and test tasks of every domain, whichever split this run evaluates on: a resume may ask for the other. */

import type { Message } from '@temperkit/core';
import { type KnownTasks, type MatchOptions, type QuestionRow, taskMatcher } from '@temperkit/data';
import { builtInNamed } from '../settings/agent-conflicts.ts';
import type { DomainSettings } from '../settings/common.ts';
import { contentDigest } from './identity.ts';
import { promptDigest, type TaskFiles, type TaskSource } from './task-files.ts';

/** What is read of a domain before the SFT rows are, which must stay clear of its held-out tasks. */
export interface DomainFiles {
  settings: DomainSettings;
  source: TaskSource | undefined;
  files: TaskFiles;
}

export interface EvaluationTasks {
  digest: string;
  /** Whether a row asks a validation or test task. */
  has(row: QuestionRow, options?: MatchOptions): boolean;
  hasTest(row: QuestionRow, options?: MatchOptions): boolean;
  /** Whether a `holdOut` took exactly this prompt. */
  isHoldOut(prompt: readonly Message[]): boolean;
}

/** What, beside its prompt, sets the problem in a built-in environment. Tests and checks only grade it. */
const WORLD_COLUMNS: Readonly<Record<string, string[]>> = {
  function: ['stub'],
  kernel: ['reference'],
  office: ['scenario'],
  page: ['files'],
  repository: ['files'],
  research: ['documents', 'context'],
  search: ['documents', 'context'],
};

/** Columns that say where a row came from. */
const PROVENANCE = /^(split|subset|source|dataset|origin|row|line|index|idx|uu?id|unnamed: \d+)?$/i;

function knownTasks({ settings, source, files }: DomainFiles, splits: readonly ('validation' | 'test')[]): KnownTasks {
  const tasks = splits.flatMap((split) => files[split]?.tasks ?? []);
  const { environment = '', generate } = settings;
  if (builtInNamed(environment)) return { tasks, worldColumns: WORLD_COLUMNS[environment] ?? [] };
  const { open, tools, instructions } = source?.environment ?? {};
  const columns =
    (generate ?? open ?? tools ?? instructions) ? tasks.flatMap((t) => Object.keys(t.metadata ?? {})) : [];
  return { tasks, worldColumns: [...new Set(columns)].filter((column) => !PROVENANCE.test(column)).sort() };
}

export function evaluationTasksOf(sources: readonly DomainFiles[]): EvaluationTasks {
  const all = sources.map((source) => knownTasks(source, ['validation', 'test']));
  const holdOuts = sources.flatMap(({ settings: { holdOut }, files }) =>
    (['validation', 'test'] as const).flatMap((split) => (holdOut?.[split] && files[split]?.tasks) || []),
  );
  const holdOutPrompts = new Set(holdOuts.map(({ messages }) => promptDigest(messages)));
  return {
    digest: contentDigest([...all.flatMap(({ worldColumns, tasks }) => [worldColumns, ...tasks]), [...holdOutPrompts]]),
    has: taskMatcher(all),
    hasTest: taskMatcher(sources.map((source) => knownTasks(source, ['test']))),
    isHoldOut: (prompt) => holdOutPrompts.has(promptDigest(prompt)),
  };
}
