import { posix } from 'node:path';
import {
  at,
  createRandom,
  deriveSeed,
  type Json,
  parseInput,
  type Random,
  shuffled,
  type Task,
  TemperkitError,
} from '@temperkit/core';
import { z } from 'zod';
import { SPLITS } from '../../split.ts';
import { isCloseTo } from '../close-to.ts';
import type { TextFiles } from '../files.ts';
import { TEST_PROJECTS, VALIDATION_PROJECTS } from './held-out.ts';
import { mutationsOf } from './mutations.ts';
import { PROJECTS, type Project } from './projects.ts';

const DRAWS = 60;
const optionsSchema = z.strictObject({
  count: z.int().min(0),
  seed: z.int().default(0),
  split: z.enum(SPLITS).default('train'),
});

/** Runs tests on the built-in projects, which are this package's own code. A model's code never comes here. */
function evaluatorOf(files: TextFiles): (code: string) => Json | undefined {
  const modules = new Map<string, { exports: unknown }>();
  const requireIn = (folder: string) => (name: string) => {
    const path = posix.join(folder, name);
    const module = modules.get(path) ?? { exports: {} };
    if (!modules.has(path))
      new Function('require', 'module', files[path] ?? '')(requireIn(posix.dirname(path)), module);
    modules.set(path, module);
    return module.exports;
  };
  const run = new Function('require', 'return eval(arguments[1])');
  return (code) => {
    try {
      return JSON.parse(JSON.stringify(run(requireIn('.'), code)));
    } catch {
      return undefined;
    }
  };
}

function drawTask(id: string, { name, files, drawTest }: Project, random: Random): Task {
  const right = evaluatorOf(files);
  const codes = new Set(Array.from({ length: DRAWS }, () => drawTest(random)));
  const tests = [...codes].map((code) => ({ code, expected: right(code) ?? null }));
  for (const { path, source } of shuffled(mutationsOf(files), random)) {
    const broken = { ...files, [path]: source };
    const wrong = evaluatorOf(broken);
    const failing = tests.filter(({ code, expected }) => !isCloseTo(wrong(code), expected, 1e-9));
    // One shows the bug, and the others catch a fix that only suits that one.
    if (failing.length < 4) continue;
    const passing = tests.filter((test) => !failing.includes(test));
    const shown = at(failing, 0);
    const got = JSON.stringify(wrong(shown.code));
    const content =
      `There is a bug in the ${name} repository. This code:\n\n${shown.code}\n\n` +
      `${got ? `gives ${got}` : 'throws an error'}, but should give ${JSON.stringify(shown.expected)}. ` +
      'README.md says how it should behave. Find the cause and fix it.';
    const metadata = {
      files: broken,
      visible_tests: [shown, ...passing.slice(0, 2)],
      hidden_tests: [...failing.slice(1, 13), ...passing.slice(2, 14)],
      fix: { [path]: files[path] ?? '' },
    };
    return { id, messages: [{ role: 'user', content }], metadata };
  }
  throw new TemperkitError(`No bug in the ${name} project showed in its tests.`);
}

/**
 * Small working projects, each with one seeded bug that visible and hidden tests show. `metadata.fix` undoes it.
 * Each split has projects of its own, since one bug's task shows the fix of every other in its project.
 */
export function repositoryTasks(options: z.input<typeof optionsSchema>): Task[] {
  const { count, seed, split } = parseInput(optionsSchema, options, 'repositoryTasks');
  const projects = { train: PROJECTS, validation: VALIDATION_PROJECTS, test: TEST_PROJECTS }[split];
  return Array.from({ length: count }, (_, index) => {
    const project = at(projects, index % projects.length);
    return drawTask(`${project.name}-${seed}-${index}`, project, createRandom(deriveSeed(seed, 'repository', index)));
  });
}
