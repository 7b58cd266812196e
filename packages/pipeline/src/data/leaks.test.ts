import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadChatFormat } from '@temperkit/chat';
import { InputError } from '@temperkit/core';
import fc from 'fast-check';
import { afterAll, beforeEach, describe, expect, it } from 'vitest';
import { planRun } from '../index.ts';
import { afterStep, outcomeOf, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeLines } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeEach(async () => {
  world = await createWorld(scratch);
});

const SFT_ALONE = ['rl=', 'mopd='];
const plan = (...set: string[]) => planRun({ recipe: world.recipe(...set), runtime: createTableRuntime() });
const countsIn = ({ data }) => Object.fromEntries(data.map(({ key, rows, heldOut }) => [key, [rows, heldOut]]));
const chat = (...turns: string[]) => turns.map((content, i) => ({ role: i % 2 ? 'assistant' : 'user', content }));
const under = (system: string, ...turns: string[]) => [{ role: 'system', content: system }, ...chat(...turns)];

async function file(name: string, rows: readonly unknown[]): Promise<string> {
  await writeLines(world.path(name), rows);
  return world.path(name);
}

/** Adds the first tasks of one of the world's files to another. */
async function copyTasks(from: string, to: string, count: number): Promise<void> {
  const rows = (await linesOf(world.path(from))).slice(0, count);
  const added = to === 'sft.jsonl' ? rows.map(({ prompt, answer }) => ({ prompt, completion: answer })) : rows;
  await file(to, [...(await linesOf(world.path(to))), ...added]);
}

it('trains on no validation or test task in any stage, and counts those that it leaves out', async () => {
  await copyTasks('test.jsonl', 'sft.jsonl', 5);
  await copyTasks('validation.jsonl', 'sft.jsonl', 2);
  await copyTasks('test.jsonl', 'train.jsonl', 20);
  await copyTasks('test.jsonl', 'validation.jsonl', 3);
  // The other domain trains on the first one's validation tasks, among others.
  const other = [...(await linesOf(world.path('validation.jsonl'))), { prompt: 'a99 cat?', answer: '0' }];
  const set = [`domains.farm={ train: ${await file('farm.jsonl', other)}, verifier: number }`];

  const { tokenizer } = await loadChatFormat(world.path('model'));
  const trained = new Set<string>();
  const runtime = createTableRuntime({
    onRows(rows) {
      for (const { tokens } of rows) trained.add(/user\n(\w)/.exec(tokenizer.decode(tokens))?.[1] ?? '');
      return rows;
    },
  });
  const { summary, warnings } = await trial(world, set, { runtime });
  expect([...trained]).toEqual(['a']);
  const counts = {
    'sft.data': [64, 7],
    'domains.zoo.train': [24, 20],
    'domains.zoo.validation': [12, 3],
    'domains.farm.train': [1, 15],
  };
  expect(countsIn(summary)).toEqual(counts);
  expect(warnings).toContainEqual(expect.stringMatching(/sft\.jsonl: 7 rows are left out of sft\.data.*line 65, /));
  for (const split of ['test', 'validation'])
    expect(countsIn(await plan(...set, `eval.split=${split}`))).toMatchObject(counts);
});

it('keeps them out of the prompts for a draft head', async () => {
  const prompts = await file('prompts.jsonl', [{ prompt: 'c0  cat?' }, { prompt: 'b1 dog?' }, { prompt: 'new' }]);
  const runtime = { ...createTableRuntime(), trainDraft: () => Promise.reject(new Error('not in a plan')) };
  const recipe = world.recipe(...SFT_ALONE, 'eval.split=none', `draft.data=${prompts}`);
  expect(countsIn(await planRun({ recipe, runtime }))['draft.data']).toEqual([1, 2]);
});

it('says so when nothing is left to train on', async () => {
  const test = await linesOf(world.path('test.jsonl'));
  const long = { prompt: 'long', completion: 'x'.repeat(300) };
  await expect(plan(`sft.data=${await file('all.jsonl', [...test, long])}`)).rejects.toThrow(
    /all\.jsonl: no row is left.* 24 are validation or test tasks.* 1 are over the limit/,
  );
  const other = `domains.b={ train: ${world.path('test.jsonl')}, holdOut: { test: 0.5 }, verifier: number }`;
  const error = await plan(other).catch((thrown) => thrown);
  expect(error).toSatisfy(InputError.is);
  expect(error.message).toMatch(/test\.jsonl: no row is left for domains\.b\.train, since 12 are validation or test/);
  const both = await plan(`sft.data=[${world.path('test.jsonl')}, ${world.path('sft.jsonl')}]`);
  expect(both.data.slice(0, 2)).toMatchObject([{ rows: 0, heldOut: 24 }, { rows: 64 }]);
});

it('validates on nothing, rather than on the test', async () => {
  const same = `domains.zoo.validation=${world.path('test.jsonl')}`;
  const { summary, warnings } = await trial(world, [same, 'mopd=']);
  expect(summary.experts.map(({ validation }) => validation)).toEqual([undefined, undefined]);
  expect(countsIn(summary)['domains.zoo.validation']).toEqual([0, 24]);
  expect(warnings).toContainEqual(expect.stringMatching(/no validation tasks, so each expert is its last checkpoint/));
  await expect(plan(same, 'eval.split=validation')).rejects.toThrow(/no row is left.* 24 are test tasks/);
});

describe('the same question', () => {
  /** Whether an SFT row, and a train task, with these messages are left out. */
  async function isLeftOut(test: readonly object[], messages: readonly object[]): Promise<boolean[]> {
    await file('test.jsonl', test);
    for (const name of ['sft.jsonl', 'train.jsonl']) await file(name, [{ messages }, { messages: chat('other', '1') }]);
    const counts = countsIn(await plan('domains.zoo.cluster=', 'eval.split=none'));
    return ['sft.data', 'domains.zoo.train'].map((key) => counts[key][0] === 1);
  }
  const QUESTION = 'What’s 3 + 4 at the café?';
  const alone = [{ messages: under('Be brief.', QUESTION, '7') }];
  const followUp = [{ messages: chat('3 + 4?', '7', 'Twice that?', '14') }];
  const passages = ['1', '2'].map((answer) => ({ messages: under(`Passage ${answer}`, 'How many?', answer) }));

  it.each([
    ['under another system message', alone, under('Think.', QUESTION, '7')],
    ['with other spaces', alone, chat(' What’s\u00a03+4\r\nat  the café ?\n', '7')],
    ['in another Unicode form', alone, chat("what's ３ + 4 at\u200b the cafe\u0301？", '7')],
    ['later in a conversation', alone, chat('Hi', 'Hello', QUESTION, '7')],
    ['earlier in a conversation', alone, chat(QUESTION, '7', 'Twice that?', '14')],
    ['before instructions', alone, chat(`${QUESTION}\n\nBe brief.\n\nUse digits.`, '7')],
    ['between instructions', alone, chat(`Solve:\n${QUESTION}\nUse digits.`, '7')],
    ['without its examples', [{ messages: chat('1 + 1?', '2', QUESTION, '7') }], chat(QUESTION, '7')],
    ['of several turns', followUp, chat('Hi', 'Hello', '3 + 4?', 'Seven', 'Twice that?', '14')],
    [
      'with its options shuffled',
      [{ messages: chat('Fruit?\nA. oak\nB. pear', '2') }],
      chat('Fruit?\n(A) pear\n(B) oak', '1'),
    ],
    ['about the same passage', passages, under('Passage 2', 'How many?', '2')],
  ])('is found %s', async (_, test, messages) => expect(await isLeftOut(test, messages)).toEqual([true, true]));

  it.each([
    ['a longer sum', [{ prompt: '1+2', answer: '3' }], chat('11+2+3', '16')],
    ['other numbers', [{ prompt: 'Add 1 23', answer: '24' }], chat('Add 12 3', '15')],
    ['the same follow-up to another question', followUp, chat('5 + 1?', '6', 'Twice that?', '12')],
    ['one about another passage', passages, under('Passage 3', 'How many?', '3')],
  ])('is not %s', async (_, test, messages) => expect(await isLeftOut(test, messages)).toEqual([false, false]));

  it('is found wherever it stands, and nothing else is', async () => {
    const questions = fc.array(fc.nat(11), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(fc.array(questions, { minLength: 1, maxLength: 12 }), async (rows) => {
      await file(
        'test.jsonl',
        [0, 1, 2].map((n) => ({ prompt: `q ${n}`, answer: '1', story: n })),
      );
      const conversations = [...rows, [99]].map((row) => ({ messages: chat(...row.flatMap((n) => [`Q\t${n}`, '1'])) }));
      await file('sft.jsonl', conversations);
      const [{ heldOut }] = (await plan(...SFT_ALONE)).data;
      expect(heldOut).toBe(rows.filter((row) => row.some((n) => n < 3)).length);
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });
});

describe('tasks with a world', () => {
  async function environment(more = ''): Promise<string[]> {
    const source = `export default {
      open: async () => ({ tools: [], snapshot: async () => null, close: async () => {} }),
      grade: async (task, attempts) => attempts.map(() => 1),
    };${more}`;
    await writeFile(world.path('rooms.ts'), source);
    const domain = `domains.zoo={ environment: ${world.path('rooms.ts')}, harness: { from: { prompt: [none] } } }`;
    return ['mopd=', 'rl.efforts=', 'domains.zoo=', domain];
  }
  const rooms = (split: string, ...doors: number[]) => doors.map((door) => ({ prompt: 'Leave.', door, split }));

  it('share a prompt, and are the same task only in the same world', async () => {
    await file('sft.jsonl', [
      { prompt: 'Leave.', completion: 'Bye' },
      { prompt: 'Leave.', completion: 'Ciao', door: 4 },
    ]);
    const files = [
      `domains.zoo.train=${await file('train.jsonl', rooms('train', 1, 2, 3))}`,
      `domains.zoo.test=${await file('test.jsonl', rooms('test', 3, 4))}`,
    ];
    expect(countsIn(await plan(...(await environment()), ...files))).toMatchObject({
      'sft.data': [1, 1],
      'domains.zoo.train': [2, 1],
    });
  });

  it('are kept apart when a generator repeats itself', async () => {
    const generator = `export const generate = ({ count, seed }) => Array.from({ length: count }, (_, door) =>
      ({ id: seed + '-' + door, messages: [{ role: 'user', content: 'Leave.' }], metadata: { door } }));`;
    const set = [...(await environment(generator)), 'domains.zoo.generate={ train: 5, test: 2 }', 'eval.split=none'];
    expect(countsIn(await plan(...set))['domains.zoo.train']).toEqual([3, 2]);
  });

  it('are the same task where the question and its answer are', async () => {
    const task = (prompt: string, page: number) => ({ prompt, answer: 'Oslo', page, topic: 'maps' });
    const demonstrations = ['Capital?', 'Port?'].map((prompt) => ({ prompt, completion: 'Oslo', topic: 'maps' }));
    await file('sft.jsonl', demonstrations);
    const files = [
      `domains.zoo.train=${await file('train.jsonl', [task('Capital?', 1), task('Port?', 2)])}`,
      `domains.zoo.test=${await file('test.jsonl', [task('Capital?', 3)])}`,
    ];
    expect(countsIn(await plan(...(await environment()), ...files))).toMatchObject({
      'sft.data': [1, 1],
      'domains.zoo.train': [1, 1],
    });
  });
});

describe('a run that has begun', () => {
  it('trains the same whatever it is evaluated on, and resumes with the test', async () => {
    for (const name of ['sft.jsonl', 'train.jsonl']) await copyTasks('test.jsonl', name, 8);
    const { out } = await trial(world, ['mopd=']);
    const { steps, summary } = await trial(world, ['mopd=', 'eval.split=test'], { out });
    expect([steps, countsIn(summary)['sft.data']]).toEqual([[], [64, 8]]);
    expect(await outcomeOf(out)).toEqual(await outcomeOf((await trial(world, ['mopd=', 'eval.split=test'])).out));
  });

  it('keeps its rows when the test file changes, and says which of them are test tasks', async () => {
    for (const name of ['sft.jsonl', 'train.jsonl']) await copyTasks('test.jsonl', name, 8);
    const out = world.path('run');
    await expect(trial(world, ['mopd='], { out, abortAt: afterStep('rl-zoo-max', 2) })).rejects.toThrow('stopped');
    await file('test.jsonl', (await linesOf(world.path('train.jsonl'))).slice(0, 2));
    const { summary, warnings, steps } = await trial(world, ['mopd='], { out });
    expect(steps[0]).toMatchObject({ stage: 'rl-zoo-max', step: 3 });
    expect(countsIn(summary)).toMatchObject({ 'sft.data': [64, 8], 'domains.zoo.train': [24, 8] });
    expect(warnings.filter((warning) => /cannot be trusted/.test(warning))).toEqual([
      expect.stringMatching(/2 rows of domains\.zoo\.train are validation or test tasks.*--redo rl-zoo-max/),
      expect.stringMatching(/8 rows of sft\.data are validation or test tasks.*--redo sft/),
    ]);
    const redone = await trial(world, ['mopd='], { out, redo: 'sft' });
    expect(countsIn(redone.summary)).toMatchObject({ 'sft.data': [64, 8], 'domains.zoo.train': [30, 2] });
    expect(redone.warnings.join()).not.toMatch(/cannot be trusted/);
  });

  it('resumes from a folder that has no record of what was left out', async () => {
    const set = ['mopd=', 'domains.zoo.validation=', 'domains.zoo.holdOut.validation=0.25'];
    const [first, out] = [await trial(world, [...set, 'domains.zoo.test=']), world.path('copy')];
    await cp(first.out, out, { recursive: true });
    await rm(join(out, 'left-out.json'));
    await writeFile(world.path('test.jsonl'), await readFile(world.path('train.jsonl')));
    const { summary, steps } = await trial(world, set, { out });
    expect([steps, countsIn(summary)]).toEqual([[], countsIn(first.summary)]);
  });
});
