import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadRecipe } from '@temperkit/pipeline';
import { expect, onTestFinished, test } from 'vitest';
import { starterProject } from './starter.ts';

test('the starter grades with the verifier, and its reward file reads answers as people write them', async () => {
  const directory = await mkdtemp(join(tmpdir(), 'temperkit-starter-'));
  onTestFinished(() => rm(directory, { recursive: true }));
  await mkdir(join(directory, 'data'));
  for (const [name, text] of Object.entries(starterProject('owner/name'))) await writeFile(join(directory, name), text);
  expect((await loadRecipe(join(directory, 'recipe.yaml'))).domains.arithmetic?.verifier).toBe('number');

  // A recipe is the one way in to the loader of users' files, so this one reports the reward as its seed.
  const grade = async (answer: string, reply: string): Promise<number> => {
    const input = JSON.stringify({ task: { answer }, reply, trajectory: { stopReason: 'stop' } });
    const source = `import reward from './reward.ts';
      export default async () => ({ model: 'a/b', sft: { data: 'data/train.jsonl' }, seed: await reward(${input}) });`;
    await writeFile(join(directory, 'grade.ts'), source);
    return (await loadRecipe(join(directory, 'grade.ts'))).seed;
  };
  expect([await grade('1,250', 'It is 1250.'), await grade('$5', '5'), await grade('$5', '6')]).toEqual([1, 1, 0]);
  await expect(grade('many', '5')).rejects.toThrow('"many" is not a number');
});
