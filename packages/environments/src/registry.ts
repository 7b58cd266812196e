/** The built-in environments by name, for callers that choose one from a configuration file. */

import { createHash } from 'node:crypto';
import { createRandom, InputError, parseInput, shuffled, type Task } from '@temperkit/core';
import type { ReadOptions } from '@temperkit/data';
import type { SandboxSettings } from '@temperkit/sandbox';
import { z } from 'zod';
import { calculatorEnvironment } from './calculator/calculator.ts';
import { functionEnvironment } from './coding/function/function.ts';
import { kernelEnvironment, kernelSettingsSchema } from './coding/kernel/kernel.ts';
import { kernelTasks } from './coding/kernel/tasks.ts';
import { pageEnvironment, pageSettingsSchema } from './coding/page/page.ts';
import { pageTasks } from './coding/page/tasks.ts';
import { repositoryEnvironment } from './coding/repository/repository.ts';
import { repositoryTasks } from './coding/repository/tasks.ts';
import { codingSettingsSchema } from './coding/settings.ts';
import { readDocuments } from './documents/folder.ts';
import { researchEnvironment, researchSettingsSchema } from './documents/research.ts';
import { searchEnvironment, searchSettingsSchema } from './documents/search.ts';
import type { ShelfOptions } from './documents/shelf.ts';
import { instructionsEnvironment, instructionsSettingsSchema } from './instructions/instructions.ts';
import type { JudgeOptions } from './judge.ts';
import { officeEnvironment } from './office/office.ts';
import { officeTasks } from './office/tasks.ts';
import { replayEnvironment, replaySettingsSchema } from './replay/replay.ts';
import { type ReplayTasks, readReplayTasks } from './replay/tasks.ts';
import type { Split } from './split.ts';
import type { Verifier } from './verifier.ts';
import { visualEnvironment, visualSettingsSchema, visualTasks } from './visual/visual.ts';

export interface EnvironmentContext extends JudgeOptions {
  sandbox?: SandboxSettings;
  /** Called with the reason when a coding environment could not grade an attempt. */
  onUngraded?(reason: string): void;
}

/** `fingerprint` changes with whatever it read from disk. */
type Created = Verifier & { fingerprint?: string };

export interface BuiltInEnvironment {
  settings: z.ZodObject;
  /** The settings that name a folder. */
  paths: readonly string[];
  judge: 'required' | 'optional' | 'unused';
  usesSandbox: boolean;
  /** The column whose tasks must stay together in one split. */
  cluster?: string;
  create(settings: unknown, context?: EnvironmentContext): Promise<Created>;
  /** Where there are few tasks to draw from, each `split` has its own. `judged` allows tasks that need a judge. */
  generate?(options: {
    count: number;
    seed: number;
    split?: Split;
    judged?: boolean;
    settings?: unknown;
  }): Task[] | Promise<Task[]>;
  /** Where a row of a file is not one task. */
  readTasks?(file: string, options?: ReadOptions): Promise<ReplayTasks>;
}

function entry<Settings extends z.ZodObject>(
  settings: Settings,
  create: (settings: z.output<Settings>, context: EnvironmentContext) => Created | Promise<Created>,
  traits: Partial<Omit<BuiltInEnvironment, 'settings' | 'create'>> = {},
): BuiltInEnvironment {
  return {
    settings,
    paths: [],
    judge: 'unused',
    usesSandbox: false,
    ...traits,
    create: async (given, context = {}) =>
      create(parseInput(settings, given ?? {}, "The environment's options"), context),
  };
}

const none = z.strictObject({});
const folderFields = {
  folder: z.string().min(1).optional().describe('Markdown and text files, for tasks with no documents of their own.'),
  encoding: z.string().min(1).optional().describe('Of those files, unless it is UTF-8, UTF-16 or Windows-1252.'),
};
const judging = ({ judge, onJudgeError }: EnvironmentContext): JudgeOptions => ({ judge, onJudgeError });
const coding = ({ sandbox, onUngraded }: EnvironmentContext) => ({ sandbox, onUngraded });

async function overFolder(
  folder: string | undefined,
  encoding: string | undefined,
  create: (shelf: ShelfOptions) => Verifier,
): Promise<Created> {
  if (folder === undefined) return create({});
  const documents = await readDocuments(folder, { encoding });
  const hash = documents.reduce((all, document) => all.update(JSON.stringify(document)), createHash('sha256'));
  return { ...create({ documents }), fingerprint: hash.digest('hex') };
}

/** A seeded choice from a short fixed list. */
function drawnFrom(name: string, all: (options: { split: Split }) => Task[]): BuiltInEnvironment['generate'] {
  return ({ count, seed, split = 'train' }) => {
    const tasks = shuffled(all({ split }), createRandom(seed));
    if (count <= tasks.length) return tasks.slice(0, count);
    throw new InputError(
      `The ${name} environment has ${tasks.length} built-in ${split} tasks, not ${count}. Ask for fewer, or give a file.`,
    );
  };
}

export const ENVIRONMENTS = {
  calculator: entry(none, calculatorEnvironment),
  instructions: entry(
    instructionsSettingsSchema,
    (settings, context) => instructionsEnvironment({ ...settings, ...judging(context) }),
    { judge: 'optional' },
  ),
  search: entry(
    searchSettingsSchema.extend(folderFields),
    ({ folder, encoding, ...settings }) =>
      overFolder(folder, encoding, (shelf) => searchEnvironment({ ...settings, ...shelf })),
    { paths: ['folder'] },
  ),
  research: entry(
    researchSettingsSchema.extend(folderFields),
    ({ folder, encoding, ...settings }, { judge, onJudgeError }) => {
      if (!judge) throw new InputError('The research environment needs a judge.');
      return overFolder(folder, encoding, (shelf) =>
        researchEnvironment({ ...settings, ...shelf, judge, onJudgeError }),
      );
    },
    { paths: ['folder'], judge: 'required' },
  ),
  office: entry(none, (_, context) => officeEnvironment(judging(context)), {
    judge: 'optional',
    generate: ({ count, seed, judged }) => officeTasks({ count, seed, judged }),
  }),
  visual: entry(visualSettingsSchema, visualEnvironment, {
    generate: ({ count, seed, settings = {} }) =>
      visualTasks({
        count,
        seed,
        kinds: parseInput(visualSettingsSchema, settings, "The environment's options").kinds,
      }),
  }),
  replay: entry(replaySettingsSchema, (settings, context) => replayEnvironment({ ...settings, ...judging(context) }), {
    judge: 'optional',
    cluster: 'conversation',
    readTasks: readReplayTasks,
  }),
  function: entry(
    codingSettingsSchema,
    (settings, context) => functionEnvironment({ ...settings, ...coding(context) }),
    {
      usesSandbox: true,
    },
  ),
  repository: entry(
    codingSettingsSchema,
    (settings, context) => repositoryEnvironment({ ...settings, ...coding(context) }),
    {
      usesSandbox: true,
      generate: ({ count, seed, split }) => repositoryTasks({ count, seed, split }),
    },
  ),
  kernel: entry(kernelSettingsSchema, (settings, context) => kernelEnvironment({ ...settings, ...coding(context) }), {
    usesSandbox: true,
    generate: drawnFrom('kernel', kernelTasks),
  }),
  page: entry(
    pageSettingsSchema,
    (settings, context) => pageEnvironment({ ...settings, ...judging(context), ...coding(context) }),
    {
      judge: 'optional',
      usesSandbox: true,
      generate: drawnFrom('page', pageTasks),
    },
  ),
} satisfies Record<string, BuiltInEnvironment>;

export type EnvironmentName = keyof typeof ENVIRONMENTS;
