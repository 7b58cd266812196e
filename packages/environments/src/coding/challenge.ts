import type { ExecResult } from '@temperkit/core';
import type { Files, TextFiles } from './files.ts';

export interface CallContext {
  signal?: AbortSignal;
  /** Called with what some code asked of Node, and its sandbox lacks. */
  onMissing?(name: string): void;
}

/** What some tests made of a workspace. */
export interface Outcome {
  /** From 0 to 1. Tests score all or nothing, so that memorised cases get no share. */
  score: number;
  /** For the agent, or for whoever asks why an attempt failed. */
  report: string;
  /** Some of the tests share a process with the agent's code, which could forge their result. */
  isForgeable?: boolean;
}

/** One task, as a kind of coding environment reads it. */
export interface Challenge {
  instructions: string;
  /** The first workspace. Nothing hidden is in it. */
  files: TextFiles;
  readOnly: readonly string[];
  /** The files that the tests run, apart from any that these load. */
  sources: readonly string[];
  /** The code of each visible test. */
  examples: readonly string[];
  visible(files: Files, context: CallContext): Promise<Outcome>;
  hidden(files: Files, context: CallContext): Promise<Outcome>;
}

const MAX_LINES = 10;

export const clipped = (text: string, length = 400): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

export const failed = (report: string): Outcome => ({ score: 0, report });

export function outcomeOf(total: number, failures: readonly string[]): Outcome {
  if (failures.length === 0) return { score: 1, report: `${total} of ${total} tests passed.` };
  const lines = failures.slice(0, MAX_LINES).map((failure) => `- ${clipped(failure)}`);
  return failed([`${failures.length} of ${total} tests failed.`, ...lines].join('\n'));
}

/** Why a command gave no answer. */
export function whyNoAnswer({ timedOut, truncated, exitCode, stderr }: ExecResult): string {
  if (timedOut) return 'It ran out of time.';
  if (truncated) return 'It printed too much.';
  const end = exitCode === null ? 'It was killed' : `It ended with exit code ${exitCode}`;
  return `${end} before it gave its results. ${clipped(stderr.trim())}`.trimEnd();
}
