/** Warnings of what would make a run's scores mean less than they seem to. */
import type { Message, Task } from '@temperkit/core';
import { digest } from '../digest.ts';
import type { Recipe } from '../recipe/schema.ts';
import type { SftFile } from './conversations.ts';
import type { Domain, TaskSet } from './domain.ts';
import { promptKey } from './task-files.ts';

/** The same question is a leak under any system message. */
export const questionKey = (messages: readonly Message[]): string =>
  promptKey(messages.filter(({ role }) => role !== 'system'));

/** Generated tasks may share a prompt, and differ in the world that it is asked in. */
function questionsOf(set: TaskSet | undefined): string[] {
  const worldOf = ({ metadata }: Task): string => (set?.isGenerated ? digest([metadata]) : '');
  return set?.tasks.map((task) => questionKey(task.messages) + worldOf(task)) ?? [];
}

export function* doubtsAbout(domains: readonly Domain[], sft: readonly SftFile[], recipe: Recipe): Generator<string> {
  const { split } = recipe.eval;
  for (const { heldOut, report } of sft) {
    if (heldOut > 0)
      yield `${report.file}: ${heldOut} rows are left out of SFT, since holdOut keeps their prompts for evaluation.`;
  }
  if (split !== 'none' && domains.length === 0) {
    yield `There is nothing to evaluate. Add a domain with a ${split} file, or set eval.split to none.`;
  }
  const imitated = new Set(sft.flatMap(({ prompts }) => prompts.map(questionKey)));
  for (const domain of domains) {
    const { name, train, validation, test, clusterOf } = domain;
    if (split !== 'none' && !domain[split]) {
      yield `There is nothing to evaluate in domains.${name}. Give it a ${split} file or holdOut: { ${split}: 0.1 }, or set eval.split to none.`;
    }
    if (recipe.rl && train && !validation) {
      yield `domains.${name} has no validation file, so each expert is its last checkpoint, even one that has collapsed.`;
    }
    const trained = new Set(questionsOf(train));
    for (const set of [validation, test]) {
      yield* leaks(set, trained, 'the train file');
      yield* leaks(set, imitated, 'sft.data');
    }
    yield* leaks(test, new Set(questionsOf(validation)), 'the validation file');
    const clusters = new Set(test?.tasks.map(clusterOf)).size;
    if (test && clusters < 10)
      yield `${test.report.key}: intervals over only ${clusters} clusters are too narrow to trust.`;
  }
}

function* leaks(set: TaskSet | undefined, seen: ReadonlySet<string>, place: string): Generator<string> {
  const count = questionsOf(set).filter((question) => seen.has(question)).length;
  if (set && count > 0) yield `${set.report.key}: ${count} of its ${set.tasks.length} prompts are in ${place} too.`;
}
