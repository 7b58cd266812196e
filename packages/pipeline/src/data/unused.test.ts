import { writeFile } from 'node:fs/promises';
import { afterAll, beforeEach, expect, it } from 'vitest';
import { planRun } from '../index.ts';
import { trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { createWorld, type World, writeLines, writeModel } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
const question = { role: 'user', content: 'q' };
const reply = { role: 'assistant', content: '1' };
beforeEach(async () => {
  world = await createWorld(scratch);
  await writeModel(world.path('model'), { contextLength: 1024 });
  const tools = [{ type: 'function', function: { name: 'add' } }];
  await writeLines(world.path('sft.jsonl'), [{ messages: [question, reply], source: 'web', tools }]);
  const messages = [{ ...question, mood: 'calm' }];
  await writeLines(world.path('train.jsonl'), [{ messages, answer: '1', story: 's', hint: 'h' }]);
});

async function unusedIn(...set: string[]) {
  const { data } = await planRun({ recipe: world.recipe('mopd=', ...set), runtime: createTableRuntime() });
  return data.slice(0, 2).map(({ unused }) => unused?.toSorted());
}

it('names the columns and message keys that nothing reads, in a plan and in a run', async () => {
  expect(await unusedIn()).toEqual([['source'], ['hint', 'mood']]);
  const { summary, warnings } = await trial(world, ['mopd=', 'rl.steps=1']);
  expect(summary.data[0].unused).toEqual(['source']);
  expect(warnings).toContainEqual(expect.stringMatching(/sft\.jsonl: nothing reads "source"/));
  expect(warnings).toContainEqual(expect.stringMatching(/train\.jsonl: nothing reads .*"hint"/));
});

it('takes it that a reward file reads every column, but no message key', async () => {
  await writeFile(world.path('reward.ts'), 'export default ({ task }) => Number(task.metadata.hint === "h");');
  expect((await unusedIn('domains.zoo.verifier=', `domains.zoo.reward=${world.path('reward.ts')}`))[1]).toEqual([
    'mood',
  ]);
});

it('does not name a column that another use of the file reads', async () => {
  expect((await unusedIn(`sft.data=${world.path('train.jsonl')}`))[0]).toEqual(['hint', 'mood']);
});

it('trains no turn of weight 0, and counts the rows that have nothing to train', async () => {
  const context = { role: 'assistant', content: 'wrong', weight: 0 };
  await writeLines(world.path('sft.jsonl'), [
    { messages: [question, context, question, reply] },
    { messages: [question, context] },
    { prompt: 'q', completion: 'wrong', label: false },
    { messages: [reply, question] },
  ]);
  const { summary } = await trial(world, ['rl=', 'mopd=', 'sft.epochs=1']);
  // A digit and the end of the turn.
  expect([summary.data[0], summary.stages[0]]).toMatchObject([{ rows: 1, skipped: 3 }, { trainedTokens: 2 }]);
});

it('counts skipped rows by their reason', async () => {
  const negatives = Array(9).fill({ prompt: 'q', completion: 'wrong', label: false });
  const greetings = Array(2).fill({ messages: [reply, question] });
  await writeLines(world.path('sft.jsonl'), [{ messages: [question, reply] }, ...negatives, ...greetings]);
  const { warnings } = await planRun({ recipe: world.recipe(), runtime: createTableRuntime() });
  expect(warnings).toContainEqual(
    expect.stringMatching(/6 more rows are skipped\. For 4 of them: .*label.* For 2 of them: it has no reply/),
  );
});
