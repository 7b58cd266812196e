import { existsSync } from 'node:fs';
import { appendFile, readdir, readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { planRun, type RunEvent } from '../index.ts';
import { afterStep, outcomeOf, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, type World, writeLines } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeEach(async () => {
  world = await createWorld(scratch);
});

const SFT_ALONE = ['rl=', 'mopd=', 'sft.epochs=1'];
const ROWS = 2000;
const isTokenizing = (event: RunEvent) => event.type === 'loading' && event.activity === 'tokenizing';

it.each([
  ['sft.jsonl', 'a run'],
  ['sft.jsonl', 'a plan'],
  ['train.jsonl', 'a plan'],
])('reports its progress through %s in %s, and obeys an abort from outside', async (name, kind) => {
  await writeLines(
    world.path(name),
    Array.from({ length: ROWS }, (_, i) => ({ prompt: `q${i}`, answer: '1' })),
  );
  const [controller, out, done] = [new AbortController(), world.path('run'), []];
  const onEvent = (event) => {
    if (!isTokenizing(event) || event.file !== world.path(name)) return;
    // As a signal's handler does, this waits for the event loop.
    if (done.push(event.done) === 2) setImmediate(() => controller.abort('stop'));
    expect(event.total).toBe(ROWS);
  };
  const work =
    kind === 'a run'
      ? trial(world, [], { out, controller, onEvent })
      : planRun({ recipe: world.recipe(), runtime: createTableRuntime(), signal: controller.signal, onEvent });
  await expect(work).rejects.toBe('stop');
  expect(done[1]).toBeGreaterThan(0);
  expect(done.at(-1)).toBeLessThan(ROWS / 2);
  expect(existsSync(out)).toBe(false);
});

/** Whether this start of the run tokenized anything. */
async function tokenizes(out: string, set: string[] = [], redo: string[] = []): Promise<boolean> {
  const events: RunEvent[] = [];
  await trial(world, [...SFT_ALONE, ...set], { out, redo, onEvent: (event) => events.push(event) });
  return events.some(isTokenizing);
}

it('resumes from the rows that it has tokenized, to the same run', async () => {
  await appendFile(world.path('sft.jsonl'), '{"prompt": "c0 cat?", "completion": "0"}\n{"prompt": \n');
  const out = world.path('run');
  await expect(trial(world, SFT_ALONE, { out, abortAt: afterStep('sft', 2) })).rejects.toThrow('stopped');
  expect(await tokenizes(out)).toBe(false);
  expect(await outcomeOf(out)).toEqual(await outcomeOf((await trial(world, SFT_ALONE)).out));
  await writeLines(world.path('validation.jsonl'), [{ prompt: 'another', answer: '1' }]);
  expect(await tokenizes(out)).toBe(false);
});

it('tokenizes again when what it kept is damaged or gone', async () => {
  const { out, summary } = await trial(world, SFT_ALONE);
  const flip = async (file: string) => {
    const bytes = await readFile(file);
    bytes[bytes.length >> 1] ^= 1;
    await writeFile(file, bytes);
  };
  for (const damage of [flip, (file) => truncate(file, 100), (file) => truncate(file, 0), (file) => rm(file)]) {
    for (const name of await readdir(join(out, 'tokenized'))) await damage(join(out, 'tokenized', name));
    expect([await tokenizes(out), await tokenizes(out)]).toEqual([true, false]);
  }
  expect((await trial(world, SFT_ALONE, { out })).summary.data).toEqual(summary.data);
});

it('tokenizes again when anything that decides the rows has changed', async () => {
  const { out } = await trial(world, SFT_ALONE);
  const edit = async (name: string, from: string, to: string) => {
    const text = await readFile(world.path(name), 'utf8');
    expect(text).toContain(from);
    await writeFile(world.path(name), text.replace(from, to));
  };
  const set: string[] = [];
  const changes = [
    () => edit('sft.jsonl', 'a0 cat', 'a0 dog'),
    () => edit('test.jsonl', 'c0 cat', 'a4 cat'),
    () => edit('model/tokenizer_config.json', 'assistant', 'model'),
    () => set.push('sft.maxTokens=40'),
    () => set.push('sft.map=prompt=completion,completion=prompt', 'sft.maxTokens=60'),
    () => set.push('model.template=chatml'),
    () => set.push('model.templateVariables.mood=calm'),
  ];
  expect(await tokenizes(out, set, ['sft'])).toBe(false);
  for (const change of changes) {
    await change();
    expect(await tokenizes(out, set, ['sft']), String(change)).toBe(true);
  }
});
