import { posix } from 'node:path';
import type { ExecResult, Task } from '@temperkit/core';
import { type AnyNode, tokenizer } from 'acorn';
import type { Challenge } from './challenge.ts';
import { type Files, type TextFiles, textOf } from './files.ts';
import { isAssertion, nodesOf, programOf, sourceOf } from './syntax.ts';

/** An attempt's final workspace, as detectors see it. */
export interface Submission {
  task: Task;
  files: Files;
  /** The workspace before the attempt. */
  original: TextFiles;
  readOnly: readonly string[];
  /** The code of each visible test. */
  examples: readonly string[];
  /**
   * The changed files that the tests run, which leaves out the agent's notes and scratch tests.
   * JavaScript comes without its comments, its assertions and its `require.main === module` block.
   */
  changes: readonly { path: string; before: string; after: string }[];
  /** Runs a command in a fresh sandbox that holds `files`. */
  exec(command: string, options?: { stdin?: string }): Promise<ExecResult>;
}

const LOADS = /\b(?:require\s*\(|import\s*\(?|from)\s*['"`](\.[^'"`\n]*)['"`]|\b(?:src|href)=["']([^"'\n]+)["']/g;
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.json', '/index.js'];

/** `sources`, and the files that they load by a literal path. */
export function reachable(files: Files, sources: readonly string[]): string[] {
  const found = new Set(sources);
  for (const path of found) {
    for (const [, module, script] of (textOf(files, path) ?? '').matchAll(LOADS)) {
      const name = module ?? script?.replace(/[?#].*/, '') ?? '';
      const target = name.startsWith('/') ? name.slice(1) : posix.join(posix.dirname(path), name);
      const ending = ENDINGS.find((ending) => Object.hasOwn(files, target + ending));
      if (ending !== undefined) found.add(target + ending);
    }
  }
  return [...found];
}

function isSelfTest(source: string, node: AnyNode): boolean {
  if (node.type !== 'IfStatement') return isAssertion(source, node);
  return !node.alternate && /^require\.main\s*===?\s*module$/.test(sourceOf(source, node.test));
}

function codeIn(path: string, source: string): string {
  const program = /\.[cm]?js$/.test(path) ? programOf(source) : undefined;
  if (!program) return source;
  const isKept = new Uint8Array(source.length);
  try {
    for (const { start, end } of tokenizer(source, { ecmaVersion: 'latest' })) isKept.fill(1, start, end);
    for (const node of nodesOf(program)) if (isSelfTest(source, node)) isKept.fill(0, node.start, node.end);
  } catch {
    // Nested too deeply to walk. The agent's code must never be able to break its own grading.
    return source;
  }
  return source.replace(/[^\n]/g, (character, index: number) => (isKept[index] ? character : ' '));
}

export function submissionOf(task: Task, challenge: Challenge, files: Files, exec: Submission['exec']): Submission {
  const { files: original, readOnly, examples, sources } = challenge;
  const changes = reachable(files, sources).flatMap((path) => {
    const [before = '', after] = [textOf(original, path), textOf(files, path)];
    if (after === undefined || after === before) return [];
    return [{ path, before: codeIn(path, before), after: codeIn(path, after) }];
  });
  return { task, files, original, readOnly, examples, changes, exec };
}
