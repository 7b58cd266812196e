/** A step of RL on pictures that neither side has seen, from their PNG files, with the tower frozen and one tile an image. */
import { mkdir, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { imagesOf } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { visualTasks } from '@temperkit/environments';
import { imageBytes } from '@temperkit/images';
import type { BenchContext, Comparison, Result } from './comparison.ts';
import { compare, WARM_UP_ROUNDS } from './measure.ts';
import type { Workload } from './workloads.ts';

const BASE = 'HuggingFaceTB/SmolVLM-256M-Instruct';
const PROCESSOR = 'preprocessor_config.json';
const WORKLOAD: Workload = {
  name: 'vision-rl-step',
  kind: 'rl',
  prompts: 4,
  promptTokens: 0,
  attempts: 8,
  newTokens: 64,
};

/** The model, with splitting off for transformers too. */
async function writeModel(folder: string): Promise<void> {
  const runtime = createRuntime();
  const { directory } = await runtime.describe(BASE).finally(() => runtime.close());
  await mkdir(folder, { recursive: true });
  for (const name of await readdir(directory))
    if (name !== PROCESSOR) await symlink(join(directory, name), join(folder, name));
  const settings = JSON.parse(await readFile(join(directory, PROCESSOR), 'utf8'));
  await writeFile(join(folder, PROCESSOR), JSON.stringify({ ...settings, do_image_splitting: false }));
}

async function run(context: BenchContext): Promise<Result[]> {
  const model = join(context.scratch, WORKLOAD.name, 'model');
  await writeModel(model);
  const count = WORKLOAD.prompts * (WARM_UP_ROUNDS + context.repeats);
  const pictures: NonNullable<Workload['pictures']> = [];
  for (const { messages } of await visualTasks({ count, kinds: ['bars'] })) {
    for (const image of messages.flatMap(imagesOf)) {
      const file = join(context.scratch, WORKLOAD.name, `${pictures.length}.png`);
      await writeFile(file, await imageBytes(image));
      pictures.push({ file, question: 'Describe this chart.' });
    }
  }
  return compare({ ...WORKLOAD, pictures }, ['TRL on images'], { ...context, model });
}

export const visionRlStep: Comparison = { name: WORKLOAD.name, run };
