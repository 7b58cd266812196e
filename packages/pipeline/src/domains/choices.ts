/** Multiple-choice tasks under a verifier that would grade `B. pear` as wrong where the answer is `B`. */
import type { Environment, Task } from '@temperkit/core';
import { choiceEnvironment } from '@temperkit/environments';
import type { DataReport } from '../results/summary.ts';

const OPTION = /(?:^|\s)[([]?([A-Za-z])[).:\]](?=\s)/g;

/** The letters of the options that the last message lists, if it lists any. */
function lettersOf({ messages }: Task): Set<string> {
  const found = [...(messages.at(-1)?.content ?? '').matchAll(OPTION)];
  const letters = new Set(found.map(([, letter = '']) => letter.toUpperCase()));
  return letters.has('A') && letters.has('B') ? letters : new Set();
}

function isLettered(task: Task): boolean {
  const letter = /^\s*\(?([A-Z])[).]?\s*$/i.exec(task.answer ?? '')?.[1];
  return letter !== undefined && lettersOf(task).has(letter.toUpperCase());
}

/** Grades a task whose answer is the letter of an option as `verifier: choice` does, and any other with `verifier`. */
export function orChoice(verifier: Environment): Environment {
  const choice = choiceEnvironment();
  const graderOf = (task: Task): Environment => (isLettered(task) ? choice : verifier);
  return {
    check: (task) => graderOf(task).check?.(task),
    grade: (task, attempts, context) => graderOf(task).grade(task, attempts, context),
  };
}

export function* choiceWarnings(
  verifier: string | undefined,
  { tasks, report }: { tasks: readonly Task[]; report: DataReport },
): Generator<string> {
  if (verifier !== 'number' && verifier !== 'exact') return;
  const withOptions = tasks.filter((task) => lettersOf(task).size > 0);
  const lettered = withOptions.filter(isLettered).length;
  if (lettered > 0) {
    yield `${report.key}: ${lettered} tasks have an option's letter as their answer, so they are graded by verifier: choice, and not ${verifier}.`;
  }
  // A few word problems have parts (a) and (b).
  const others = withOptions.length - lettered;
  if (others > tasks.length / 2) {
    yield `${report.key}: ${others} tasks list lettered options, and their answers are not letters, so a reply that gives a letter scores 0. Put the options in a "choices" column, or write the answers as letters.`;
  }
}
