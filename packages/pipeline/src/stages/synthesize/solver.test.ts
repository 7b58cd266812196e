import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadChatFormat } from '@temperkit/chat';
import { afterAll, expect, it } from 'vitest';
import { agentRecipe, createAgentWorld, watchVault } from '../../testing/agents.ts';
import { trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createTableRuntime } from '../../testing/table-runtime.ts';
import { linesOf, writeLines } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);

async function solveWith(source, harness = ['minimal', 'codex']) {
  const world = await createAgentWorld(scratch);
  watchVault();
  await writeFile(world.path('solver.ts'), source);
  const domain = { environment: world.path('vault.ts'), generate: { train: 10 }, harness };
  return trial(world, [...agentRecipe(domain), 'rl=', 'sft={}', `synthesize.solver=${world.path('solver.ts')}`]);
}

it('runs a solver through the environment and its harnesses, and trains only on what it solves', async () => {
  const { out, summary, warnings } = await solveWith(`export default function* (task) {
    const code = (yield { name: 'peek', arguments: '{}' })[1];
    yield { thinking: 'It is ' + code, move: { name: 'enter', arguments: JSON.stringify({ code: task.answer === '3' ? '' : code }) } };
    return 'Open.';
  }`);
  expect(summary.synthesized).toMatchObject([{ attempts: 10, rows: 9 }]);
  expect(warnings).toContainEqual(expect.stringMatching(/solver failed 1 of 10 tasks/));
  const rows = await linesOf(join(out, 'synthesized', 'zoo.jsonl'));
  expect(new Set(rows.map(({ messages }) => messages[0].content)).size).toBe(2);
  for (const { tools, messages } of rows) {
    expect(tools.map((tool) => tool.function.name)).toEqual(expect.arrayContaining(['peek', 'enter']));
    expect(messages.at(-3).reasoning_content).toMatch(/^It is \d$/);
  }
  expect(summary.stages[0].trainedTokens).toBeGreaterThan(0);
});

it('lets a solver use the given names and plain results, whichever the student will see', async () => {
  const source = `export default function* () {
    const code = (yield { name: 'peek', arguments: '{}' })[1];
    yield { name: 'enter', arguments: JSON.stringify({ code }) };
    return 'Open.';
  }`;
  const { out, summary } = await solveWith(source, { from: [{ names: 'upper', results: 'tags' }] });
  expect(summary.synthesized).toMatchObject([{ attempts: 10, rows: 10 }]);
  const [{ messages }] = await linesOf(join(out, 'synthesized', 'zoo.jsonl'));
  expect(messages.at(-3).tool_calls[0].function.name).toBe('ENTER');
  expect(messages.at(-2).content).toMatch(/^<result>/);
});

it('trains on as many turns of each attempt as a column says, and refuses a column that says nothing', async () => {
  const world = await createAgentWorld(scratch);
  watchVault();
  await writeFile(
    world.path('solver.ts'),
    `export default function* () {
      const code = (yield { name: 'peek', arguments: '{}' })[1];
      yield { name: 'enter', arguments: JSON.stringify({ code }) };
      return 'Open.';
    }`,
  );
  const { tokenizer } = await loadChatFormat(world.path('model'));
  const trainedTurns = async (...column) => {
    await writeLines(
      world.path('vaults.jsonl'),
      column.map((turns, i) => ({ prompt: `Vault ${i}`, answer: '1', turns })),
    );
    const texts = [];
    const runtime = createTableRuntime({
      onRows: (rows) => void texts.push(...rows.map(({ tokens }) => tokenizer.decode(tokens))),
    });
    const domain = { environment: world.path('vault.ts'), train: world.path('vaults.jsonl'), harness: 'minimal' };
    const synthesize = `synthesize={solver: ${world.path('solver.ts')}, keepTurns: turns}`;
    const withoutColumn = `domains.other=${JSON.stringify({ ...domain, train: undefined, generate: { train: 1 } })}`;
    await trial(world, [...agentRecipe(domain), withoutColumn, 'rl=', 'sft={epochs: 1}', synthesize], { runtime });
    return column.map(
      (_, i) => texts.find((text) => text.includes(`Vault ${i}`)).split('<|im_start|>assistant').length - 1,
    );
  };
  expect(await trainedTurns(1, '2', -1, null, 9, -9)).toEqual([1, 2, 2, 3, 3, 1]);
  await expect(trainedTurns(1, 0)).rejects.toThrow(/has "0" in "turns"/);
  await expect(trainedTurns(null)).rejects.toThrow(/no train task has a column "turns"/);
});

it.each([
  ['export default function* () { throw new Error("no key"); }', /solver.ts: the solver failed on task .*no key/],
  ['export const solve = 1;', /default export is a generator function/],
])('names the fault in %s', (source, message) => expect(solveWith(source)).rejects.toThrow(message));
