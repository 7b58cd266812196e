import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fails, replies, serveChat } from '@temperkit/core/testing';
import { afterAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { planRun } from '../../run/plan.ts';
import { outcomeOf, trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createTableRuntime } from '../../testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeLines } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeEach(async () => {
  world = await createWorld(scratch);
});

const ALONE = ['rl=', 'mopd=', 'sft.data=', 'sft.epochs=1'];
const promptOf = ({ messages }) => messages.at(-1).content;
/** It knows every animal but the fox. */
const knowing = replies((body) => String(['cat', 'dog', 'owl'].findIndex((name) => promptOf(body).includes(name))));

async function teacher(script = [], model = {}) {
  const { baseURL, requests, close } = await serveChat(script, knowing);
  onTestFinished(close);
  const synthesize = { model: { url: baseURL, name: 'teacher', retries: 0, ...model }, samples: 1, tasks: 8 };
  return { requests, set: [...ALONE, `synthesize=${JSON.stringify(synthesize)}`] };
}
const rowsIn = (out) => join(out, 'synthesized', 'zoo.jsonl');

it("trains on a server's verified attempts, and shows it no validation or test task", async () => {
  await appendFile(world.path('train.jsonl'), await readFile(world.path('test.jsonl')));
  const { set, requests } = await teacher();
  const settings = [...set, 'synthesize.tasks=', 'domains.zoo.validation=', 'domains.zoo.holdOut.validation=0.1'];
  const plan = await planRun({ recipe: world.recipe(...settings), runtime: createTableRuntime() });
  expect(requests).toEqual([]);

  const { out, summary, warnings } = await trial(world, settings);
  const asked = requests.map(promptOf);
  expect(plan.synthesize).toEqual([{ domain: 'zoo', tasks: asked.length, attempts: asked.length }]);
  // The hold-out takes two stories, each with two train tasks, and the test's tasks all start with "c".
  expect(asked.map((prompt) => prompt[0]).join('')).toBe('a'.repeat(20));
  expect(warnings).toContainEqual(expect.stringMatching(/20 rows are left out of domains.zoo.train/));
  const rows = await linesOf(rowsIn(out));
  expect(rows.map(({ messages }) => messages[0].content).sort()).toEqual(
    asked.filter((text) => !/fox/.test(text)).sort(),
  );
  expect(summary.synthesized).toMatchObject([{ file: 'synthesized/zoo.jsonl', attempts: 20, rows: rows.length }]);
  expect(summary.data).toContainEqual({
    key: 'synthesize.zoo',
    rows: rows.length,
    overLong: 0,
    skipped: 0,
    heldOut: 0,
    unused: [],
  });
  // A digit and the end of the turn.
  expect(summary.stages).toMatchObject([{ id: 'sft', trainedTokens: 2 * rows.length }]);
});

it('resumes after an outage and a spending cap to the same run, and pays for no reply twice', async () => {
  const { set, requests } = await teacher(Array(8).fill(fails(500)));
  const out = world.path('run');
  await expect(trial(world, set, { out })).rejects.toThrow(/last 8 tasks.*status 500/);
  await expect(trial(world, [...set, 'synthesize.model.maxTotalTokens=2600'], { out })).rejects.toThrow(/spending cap/);
  const paid = requests.length;
  expect(paid).toBeGreaterThan(8);
  await expect(trial(world, [...set, 'synthesize.model.maxTotalTokens=2600'], { out })).rejects.toThrow(/spending cap/);
  expect(requests).toHaveLength(paid);
  await trial(world, set, { out });
  await trial(world, set, { out });
  expect(requests).toHaveLength(16);
  expect(await outcomeOf(out)).toEqual(await outcomeOf((await trial(world, set)).out));
});

it('stops for a review, trains on what the reviewer leaves, and notices later changes', async () => {
  const { set: given, requests } = await teacher();
  const [set, out] = [[...given, 'synthesize.review=true'], world.path('run')];
  const run = (more = [], redo = []) => trial(world, [...set, ...more], { out, redo });
  const trained = ({ summary }) => summary.stages[0].trainedTokens / 2;
  await expect(run()).rejects.toThrow(/stopped for a review.*zoo.jsonl.md/);
  const [first, second, third] = await linesOf(rowsIn(out));
  await writeLines(rowsIn(out), [first, second, third]);

  // One of the tasks that were sampled has become a test task since.
  await writeLines(world.path('test.jsonl'), [{ prompt: first.messages[0].content, answer: '0', story: 'new' }]);
  const reviewed = await run(['synthesize.tasks=', 'synthesize.review=false']);
  expect(reviewed.warnings).toContainEqual(expect.stringMatching(/1 rows are left out of SFT/));
  const rows = await linesOf(rowsIn(out));
  expect([rows.slice(0, 3), trained(reviewed)]).toEqual([[first, second, third], rows.length - 1]);

  set.push('synthesize.tasks=');
  await writeLines(rowsIn(out), [second, third]);
  await expect(run()).rejects.toThrow(/content of sft.data has changed.*--redo sft/);
  await expect(run(['synthesize.keep=2'], ['sft'])).rejects.toThrow(/keep was 1 and is now 2.*--redo synthesize/);
  await expect(run([], ['sft'])).rejects.toThrow(/stopped for a review/);
  expect(trained(await run())).toBe(2);
  const paid = requests.length;
  expect(trained(await run(['synthesize.review=false'], ['synthesize']))).toBe(17);
  expect(requests).toHaveLength(paid);
});

it("samples an earlier run's model, and frees it before training", async () => {
  const earlier = await trial(world, ['rl=', 'mopd=']);
  const runtime = createTableRuntime({ onOpen: ({ train }) => train && expect(runtime.stillOpen.frozen).toBe(0) });
  const set = [...ALONE, `synthesize.model=${earlier.out}`, 'synthesize.tasks=6', 'synthesize.maxTokens=24'];
  const { summary } = await trial(world, set, { runtime });
  expect(summary.synthesized[0].rows).toBeGreaterThan(0);
});

it('says so if nothing is verified, and then takes another model', async () => {
  const [file, out] = [world.path('teacher.ts'), world.path('run')];
  const saying = (content) => {
    const response = {
      message: { role: 'assistant', content },
      finishReason: 'stop',
      usage: { inputTokens: 1, outputTokens: 1 },
    };
    return writeFile(file, `export default { complete: async () => (${JSON.stringify(response)}) };`);
  };
  const set = [...ALONE, `synthesize.model=${file}`, 'synthesize.samples=1'];
  await saying('No idea.');
  await expect(trial(world, set, { out })).rejects.toThrow(/no row for SFT/);
  await saying('2');
  expect((await trial(world, set, { out })).summary.synthesized).toMatchObject([{ attempts: 24, rows: 6 }]);
});

it.each([
  [['sft.data='], /sft.data: this key is required/],
  [['synthesize.model=org/name', 'sft='], /Add sft: \{\}/],
  [['synthesize.model=org/name', 'synthesize.domains=[zo]'], /Did you mean "zoo"/],
  [['synthesize.model=org/name', 'domains.zoo.verifier=', 'domains.zoo.judge.coldStart=true'], /no tournament/],
  [['synthesize.model=teacher.ts'], /teacher.ts does not exist/],
  [['synthesize.model.url=http://127.0.0.1:1/v1'], /a url and a name/],
  [['synthesize.model={ name: m, url: "http://me:secret@127.0.0.1:1/v1" }'], /holds credentials/],
  [['synthesize.model={ name: m, keyEnv: KEY, maxCost: 1 }'], /keyEnv: is read only with a url[\s\S]*needs prices/],
])('refuses %j', (set, message) => expect(() => world.recipe(...set)).toThrow(message));

it('names a key that is not set before anything runs', async () => {
  vi.stubEnv('TEACHER_KEY', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { set } = await teacher([], { keyEnv: 'TEACHER_KEY' });
  await expect(trial(world, set)).rejects.toThrow('synthesize.model.keyEnv names an environment variable');
});
