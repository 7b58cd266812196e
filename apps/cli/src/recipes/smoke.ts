import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RecipeInput } from '@temperkit/pipeline';
import { digitSums } from './digit-sums.ts';
import { generatedFolder, jsonLines } from './generated.ts';
import { writeTinyModel } from './tiny-model.ts';

/** Every stage, offline, in about a minute: an untrained model learns to add digits, and gets an effort dial. */
export async function smokeRecipe(): Promise<RecipeInput> {
  const folder = await generatedFolder('smoke', async (draft) => {
    await writeTinyModel(join(draft, 'base'), { width: 64, layers: 2 });
    const files = digitSums({ demonstrations: 12_000, train: 400, validation: 100, test: 200 });
    for (const [name, rows] of Object.entries(files)) await writeFile(join(draft, `${name}.jsonl`), jsonLines(rows));
  });
  const file = (name: string) => join(folder, `${name}.jsonl`);
  return {
    model: join(folder, 'base'),
    domains: { sums: { train: file('train'), validation: file('validation'), test: file('test'), verifier: 'number' } },
    sft: { data: file('demonstrations'), epochs: 6, batchSize: 32, learningRate: 2e-3, warmupSteps: 30 },
    rollouts: { groups: 16, groupSize: 8, maxTokens: 48 },
    rl: {
      steps: 40,
      budgetSamples: 8,
      learningRate: 2e-4,
      validateEvery: 10,
      efforts: { max: { multiplier: null }, high: { multiplier: 1.3, startMultiplier: 2 }, low: { multiplier: 0.8 } },
    },
    mopd: {
      steps: 20,
      groups: 32,
      groupSize: 1,
      learningRate: 1e-4,
      sft: { steps: 300, batchSize: 32, trajectories: 2000, learningRate: 2e-3, schedule: 'cosine' },
    },
  };
}
