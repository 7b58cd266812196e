/** A small problem that a table model can learn: say which digit an animal stands for, after thinking for a while. */
import { mkdir, mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writeTinyTokenizer } from '@temperkit/chat';
import { at } from '@temperkit/core';
import { parseRecipe } from '../recipe/parse.ts';
import type { Recipe, RecipeInput } from '../recipe/schema.ts';

const ANIMALS = ['cat', 'dog', 'owl', 'fox'];
const WORDS = ['<think>', '</think>', ' hm', ...ANIMALS, 'brief', 'step', 'deeply'];

export const writeLines = (file: string, rows: readonly unknown[]): Promise<void> =>
  writeFile(file, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));

/** The lines of a JSON Lines file. It throws on a torn one. */
export async function linesOf<T = Record<string, unknown>>(file: string): Promise<T[]> {
  return (await readFile(file, 'utf8'))
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export async function writeModel(directory: string, { words = WORDS, contextLength = 256 } = {}): Promise<void> {
  const { vocabularySize } = await writeTinyTokenizer(directory, { words });
  await writeFile(join(directory, 'config.json'), JSON.stringify({ vocabularySize, contextLength }));
}

const problems = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, i) => ({
    prompt: `${prefix}${i} ${at(ANIMALS, i % 4)}?`,
    answer: String(i % 4),
    story: `story ${i >> 1}`,
  }));

/** Every stage, at a size that runs in a moment. */
export const SHORT_RECIPE = {
  model: './model',
  domains: {
    zoo: {
      train: 'train.jsonl',
      validation: 'validation.jsonl',
      test: 'test.jsonl',
      verifier: 'number',
      cluster: 'story',
    },
  },
  sft: { data: 'sft.jsonl', epochs: 5, batchSize: 16, learningRate: 0.4, schedule: 'linear' },
  rollouts: { groups: 4, groupSize: 4, maxTokens: 24 },
  rl: {
    steps: 4,
    learningRate: 0.05,
    efforts: { max: { multiplier: 3 }, low: { multiplier: 0.7 } },
    annealSteps: 2,
    validateEvery: 2,
    budgetSamples: 2,
  },
  mopd: { steps: 3, learningRate: 0.05, sft: { steps: 3, learningRate: 0.05 } },
  eval: { base: false },
  checkpoints: { everySteps: 3 },
} satisfies RecipeInput;

export interface World {
  directory: string;
  path(...parts: string[]): string;
  /** `SHORT_RECIPE` with overrides. */
  recipe(...set: string[]): Recipe;
}

export function openWorld(directory: string): World {
  return {
    directory,
    path: (...parts) => join(directory, ...parts),
    recipe: (...set) => parseRecipe(SHORT_RECIPE, { directory, set }),
  };
}

/** Writes a model and its data into a new folder under `parent`. Half of the demonstrations give a wrong answer. */
export async function createWorld(parent: string): Promise<World> {
  await mkdir(parent, { recursive: true });
  const world = openWorld(await mkdtemp(join(parent, 'world-')));
  await writeModel(world.path('model'));
  await writeLines(world.path('train.jsonl'), problems('a', 24));
  await writeLines(world.path('validation.jsonl'), problems('b', 12));
  await writeLines(world.path('test.jsonl'), problems('c', 24));
  const demonstrations = problems('a', 16).flatMap(({ prompt, answer }, i) =>
    [1, 4, 7, 10].map((length, k) => ({
      prompt,
      completion: `<think>${' hm'.repeat(length)}</think>${(k + (i >> 2)) % 2 ? answer : (k + i + (i >> 2)) % 4}`,
    })),
  );
  await writeLines(world.path('sft.jsonl'), demonstrations);
  return world;
}
