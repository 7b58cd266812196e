import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, parseInput, tryParseJson } from '@temperkit/core';
import { readText } from '@temperkit/data';
import { z } from 'zod';
import type { Prepare } from '../prepare.ts';
import { buildDataset, TASKS } from './dataset.ts';

const text = z.string().min(1);
const bbhSchema = z.object({ examples: z.array(z.object({ input: text, target: text })).min(1) });

async function readBbh(folder: string): Promise<object[]> {
  const tasks = Object.keys(TASKS).map(async (task) => {
    const file = join(folder, `${task}.json`);
    const advice = `Copy the folder bbh of BIG-Bench Hard to ${folder}.`;
    if (!existsSync(file)) throw new InputError(`${file} does not exist. ${advice}`);
    const value = tryParseJson(await readText(file));
    if (value === undefined) throw new InputError(`${file} is not valid JSON. ${advice}`);
    const { examples } = parseInput(bbhSchema, value, file, advice);
    return examples.map(({ input, target }) => ({ question: input, answer: target, task }));
  });
  return (await Promise.all(tasks)).flat();
}

const prepare: Prepare = async ({ benchmarks }) => {
  if (!benchmarks) return { files: buildDataset(), settings: ['domains.reasoning.test='] };
  return { files: { ...buildDataset(), test: await readBbh(join(benchmarks, 'bbh')) } };
};
export default prepare;
