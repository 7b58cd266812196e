import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { llamaConfig } from './recipes/tiny-model.ts';
import { createWorkspace } from './testing/workspace.ts';

test('a model that cannot fit is refused from its config alone, with the settings that would fit', async () => {
  const workspace = await createWorkspace();
  onTestFinished(workspace.remove);
  // In bf16 it takes a fifth of the memory, and with its optimiser nearly twice all of it.
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const layers = Math.ceil(memory / 10 / (13 * 2048 ** 2));
  const config = { ...llamaConfig({ vocabularySize: 512, width: 2048, layers }), torch_dtype: 'bfloat16' };
  await mkdir(workspace.path('large'));
  await writeFile(workspace.path('large/config.json'), JSON.stringify(config));
  for (const flag of ['', '--dry-run']) {
    expect(await workspace.cli(`run recipe.json --out run --set model=./large ${flag}`)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/needs at least [\d.]+ GB.*It would fit with --set model\.lora\.rank=16 \(/),
    });
  }
  expect(existsSync(workspace.path('run'))).toBe(false);
});
