import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { readJson } from '@temperkit/core/node';
import { z } from 'zod';
import type { Prepare } from '../prepare.ts';
import { buildDataset, TASKS } from './dataset.ts';

const bbhSchema = z.object({ examples: z.array(z.object({ input: z.string(), target: z.string() })) });

async function readBbh(folder: string): Promise<object[]> {
  const tasks = Object.keys(TASKS).map(async (task) => {
    const file = join(folder, `${task}.json`);
    const read = await readJson(file, bbhSchema);
    if (!read) throw new InputError(`${file} does not exist. Copy the folder bbh of BIG-Bench Hard to ${folder}.`);
    return read.examples.map(({ input, target }) => ({ question: input, answer: target, task }));
  });
  return (await Promise.all(tasks)).flat();
}

const prepare: Prepare = async ({ benchmarks }) => {
  if (!benchmarks) return { files: buildDataset(), settings: ['domains.reasoning.test='] };
  return { files: { ...buildDataset(), test: await readBbh(join(benchmarks, 'bbh')) } };
};
export default prepare;
