/** A task that a tiny model learns in seconds, with room for RL: name the last of three digits. */
import { cp, writeFile } from 'node:fs/promises';
import { createRandom, jsonLines, randomInt, shuffled } from '@temperkit/core';
import type { RecipeInput } from '@temperkit/pipeline';
import type { Workspace } from './workspace.ts';

const SOUND = {
  model: './base',
  domains: {
    digits: {
      train: 'digits-train.jsonl',
      validation: 'digits-validation.jsonl',
      test: 'digits-test.jsonl',
      verifier: 'number',
    },
  },
  sft: { data: 'digits-sft.jsonl', epochs: 5, batchSize: 16, learningRate: 1e-2 },
  rollouts: { groups: 8, groupSize: 4, maxTokens: 32 },
  rl: {
    steps: 16,
    learningRate: 1e-3,
    validateEvery: 8,
    annealSteps: 4,
    budgetSamples: 2,
    efforts: { max: { multiplier: null }, low: { multiplier: 0.9, startMultiplier: 1.2 } },
  },
} satisfies RecipeInput;

/** Writes `digits.json`, a recipe with nothing wrong in it, and trains its cold start. `runFrom` goes on from there. */
export async function lastDigitProject({ path, json, cli }: Workspace) {
  const random = createRandom(0);
  const prompts = shuffled([...Array(900).keys()], random).map((n) => String(100 + n));
  const tasks = (from: number, to: number) =>
    prompts.slice(from, to).map((prompt) => ({ prompt, answer: prompt.slice(-1) }));
  // A quarter of the demonstrations are wrong, and two thirds think at length.
  const demonstrations = tasks(0, 600).map(({ prompt, answer }, i) => ({
    prompt,
    completion: `<think>${i % 3 ? 'let me see' : 'hm'}</think>${i % 4 ? answer : randomInt(random, 0, 9)}`,
  }));
  const files = { sft: demonstrations, train: tasks(600, 800), validation: tasks(800, 850), test: tasks(850, 900) };
  for (const [name, rows] of Object.entries(files)) await writeFile(path(`digits-${name}.jsonl`), jsonLines(rows));
  await writeFile(path('digits.json'), JSON.stringify(SOUND));
  await json('run digits.json --out cold --set rl= --set eval.split=none');

  const argsFor = async (out: string, set: readonly string[]): Promise<string> => {
    await cp(path('cold'), path(out), { recursive: true });
    return `run digits.json --out ${out} ${set.map((each) => `--set ${each}`).join(' ')}`;
  };
  return { argsFor, runFrom: async (out: string, ...set: string[]) => cli(`${await argsFor(out, set)} --json`) };
}
