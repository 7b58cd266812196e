/** Finds tasks that repeat one another or an evaluation set, by the runs of three words that they share. */
import type { Task } from '@temperkit/core';
import { answerKey, termsOf } from '@temperkit/environments';
import { type Manifest, taskOf } from './manifest.ts';
import { type Rejection, reject } from './rejection.ts';
import { subjectOf } from './search/search.ts';
import { mentions } from './text.ts';

const RUN = 3;
/** Of all the runs in two tasks. */
const DUPLICATE_SHARE = 0.8;
/** Of the runs in the shorter one. It errs towards dropping: a lost task costs less than a contaminated evaluation. */
const EVALUATION_SHARE = 0.6;

/** What a task asks: its prompt, and the columns that carry on from it. */
function wordingOf({ messages, metadata = {} }: Task): string {
  const columns = [metadata.stub, metadata.scenario].map((v) =>
    typeof v === 'string' ? v : (JSON.stringify(v) ?? ''),
  );
  return [...messages.filter(({ role }) => role === 'user').map(({ content }) => content), ...columns].join('\n');
}

function runsOf(task: Task): Set<string> {
  const words = termsOf(wordingOf(task));
  const starts = Math.max(1, words.length - RUN + 1);
  return new Set(Array.from({ length: starts }, (_, i) => words.slice(i, i + RUN).join(' ')));
}

function createIndex(isAlike: (shared: number, a: number, b: number) => boolean) {
  const holders = new Map<string, { id: string; size: number }[]>();
  return {
    add(task: Task): void {
      const runs = runsOf(task);
      const entry = { id: task.id, size: runs.size };
      for (const run of runs) holders.get(run)?.push(entry) ?? holders.set(run, [entry]);
    },
    /** The id of a task that is like this one. */
    find(task: Task): string | undefined {
      const runs = runsOf(task);
      const counts = new Map<{ id: string; size: number }, number>();
      for (const run of runs)
        for (const entry of holders.get(run) ?? []) counts.set(entry, (counts.get(entry) ?? 0) + 1);
      return [...counts].find(([{ size }, shared]) => isAlike(shared, size, runs.size))?.[0].id;
    },
  };
}

export interface OverlapFilter {
  check(manifest: Manifest): Rejection | undefined;
  /** From now on, tasks like this one are duplicates. */
  add(manifest: Manifest): void;
}

export function createOverlapFilter(evaluation: readonly Task[]): OverlapFilter {
  const kept = createIndex((shared, a, b) => shared >= DUPLICATE_SHARE * (a + b - shared));
  const heldOut = createIndex((shared, a, b) => shared >= EVALUATION_SHARE * Math.min(a, b));
  const byAnswer = new Map<string, Task[]>();
  for (const task of evaluation) {
    heldOut.add(task);
    const key = answerKey(task.answer ?? '');
    byAnswer.get(key)?.push(task) ?? byAnswer.set(key, [task]);
  }

  /** A question in other words: it has the same answer, and names a document that this one rests on. */
  function reworded(manifest: Manifest): string | undefined {
    if (manifest.environment !== 'search') return undefined;
    const isAbout = (task: Task) => manifest.chain.some((name) => mentions(wordingOf(task), subjectOf(name)));
    return byAnswer.get(answerKey(manifest.answer))?.find(isAbout)?.id;
  }

  return {
    add: (manifest) => kept.add(taskOf(manifest)),
    check(manifest) {
      const task = taskOf(manifest);
      const twin = kept.find(task);
      if (twin !== undefined) return reject('duplicate', `It is like "${twin}".`);
      const seen = heldOut.find(task) ?? reworded(manifest);
      return seen === undefined ? undefined : reject('in-evaluation', `It is like the evaluation's "${seen}".`);
    },
  };
}
