import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadChatFormat, readEfforts } from '@temperkit/chat';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { agentRecipe, createAgentWorld, watchVault } from '../../testing/agents.ts';
import { outcomeOf, trial } from '../../testing/runs.ts';
import { scratchFolder } from '../../testing/scratch.ts';
import { createTableRuntime } from '../../testing/table-runtime.ts';
import { createWorld, linesOf, type World, writeLines } from '../../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
let dialled: string;
let plain: string;
beforeAll(async () => {
  world = await createWorld(scratch);
  dialled = (await trial(world, [])).out;
  plain = (await trial(world, ['rl=', 'mopd='])).out;
});

const TWO_DOMAINS = ['rl=', 'sft=', 'domains.farm={train: ./train.jsonl, test: ./test.jsonl, verifier: number}'];
const given = (teachers) => [
  ...TWO_DOMAINS.map((setting) => setting.replaceAll('./', `${world.directory}/`)),
  `mopd.teachers=${JSON.stringify(teachers)}`,
];

it('gives each domain its own teacher, and the student the effort dial that one of them has', async () => {
  const scored = new Map();
  const table = createTableRuntime();
  const runtime = {
    ...table,
    async open(options) {
      const model = await table.open(options);
      const { tokenizer } = await loadChatFormat(options.base);
      const { score } = model;
      const spy = (request) => {
        scored.set(options.base, [...(scored.get(options.base) ?? []), tokenizer.decode(request.tokens)]);
        return score(request);
      };
      return Object.assign(model, { score: spy });
    },
  };
  const set = [...given({ zoo: dialled, farm: plain }), 'mopd.groups=16', 'eval={greedy: only, base: false}'];
  const { out, summary } = await trial(world, set, { runtime });

  const isToldEffort = (teacher) => scored.get(join(teacher, 'model')).some((text) => text.includes('Be brief.'));
  expect([dialled, plain].map(isToldEffort)).toEqual([true, false]);
  expect(summary.stages).toMatchObject([{ id: 'mopd-sft' }, { id: 'mopd' }]);
  expect(summary.stages[0].trainedTokens).toBeGreaterThan(0);
  expect(await readEfforts(join(out, 'model'))).toEqual(['max', 'low']);
  const rows = summary.evals.filter(({ model }) => model === 'student').map(({ domain, effort }) => [domain, effort]);
  expect(rows).toEqual([
    ['zoo', 'max'],
    ['zoo', 'low'],
    ['farm', null],
  ]);
});

it("refuses a teacher whose tools are declared in another way than the student's", async () => {
  watchVault();
  const agents = await createAgentWorld(scratch);
  const domain = { environment: agents.path('vault.ts'), generate: { train: 4 } };
  const teacher = (await trial(agents, [...agentRecipe(domain).slice(0, 1), 'rl=', 'mopd=', 'eval.split=none'])).out;
  const student = [
    ...agentRecipe(domain),
    'rl=',
    `mopd={steps: 1, sft: {steps: 0}, teachers: {zoo: ${teacher}}}`,
    'eval.split=none',
  ];
  await expect(trial(agents, [...student, 'model.toolDeclaration=schemas'])).rejects.toThrow(/declared in another way/);
  expect((await trial(agents, student)).summary.model.name).toBe('student');
});

it("warms up on as many of each teacher's attempts as its domain is given", async () => {
  const warmUp = 'mopd.sft={steps: 1, trajectories: {zoo: 2, farm: 5}}';
  const asked = {};
  const onEvent = ({ activity, label, total }) => {
    if (activity === 'demonstrations') asked[label] = total;
  };
  await trial(world, [...given({ zoo: dialled, farm: plain }), warmUp, 'eval.split=none'], { onEvent });
  expect(asked).toEqual({ zoo: 2, 'zoo max': 2, 'zoo low': 2, farm: 5 });
  expect(() => world.recipe(...given({ zoo: dialled, farm: plain }), 'mopd.sft.trajectories={zoo: 2}')).toThrow(
    /trajectories: domains.farm has train tasks and no number/,
  );
});

it("fits a merge to each model's own attempts at its domain, at every effort", async () => {
  const table = createTableRuntime();
  let merged = [];
  const merge = async ({ base, directory, models }) => {
    merged = models;
    await table.export({ base, directory });
  };
  const merging = (...parts) => [
    ...given({ zoo: dialled, farm: plain }),
    `model.merge=${JSON.stringify(parts)}`,
    'eval.split=none',
  ];
  const zoo = { model: dialled, domain: 'zoo', tasks: 4 };
  await trial(world, merging(zoo, { model: plain, domain: 'farm', weight: 2 }), { runtime: { ...table, merge } });
  const { tokenizer } = await loadChatFormat(join(plain, 'model'));
  const told = (sequences) => sequences.filter((tokens) => tokenizer.decode(tokens).includes('Be brief.'));
  expect(merged.map(({ weight, sequences }) => [weight, told(sequences).length])).toEqual([
    [1, 4],
    [2, 0],
  ]);
  expect(() => world.recipe(...merging(zoo, { model: plain }))).toThrow(/needs a domain that has train tasks/);
  expect(() => world.recipe(...merging({ ...zoo, weight: -1 }))).toThrow(/above 0/);
});

it("brings a student closer to its teacher by the teacher's top tokens alone", async () => {
  const kinds = new Set();
  const onRows = (rows) => {
    for (const { objective } of rows) kinds.add(objective.kind);
    return rows;
  };
  const set = ['rl=', 'sft=', `mopd={teacher: ${plain}, topK: 3, steps: 12, learningRate: 0.3}`, 'eval.split=none'];
  const { out } = await trial(world, set, { runtime: createTableRuntime({ onRows }) });
  const gaps = (await linesOf(join(out, 'metrics.jsonl'))).flatMap(({ reverseKl }) => reverseKl ?? []);
  expect([...kinds]).toEqual(['weights']);
  expect(gaps.at(-1)).toBeLessThan(gaps[0] / 2);
});

it('names a domain that has no teacher, and a teacher that has no domain', () => {
  expect(() => world.recipe(...given({ zoo: dialled, park: plain }))).toThrow(
    /domains.farm has train tasks and no teacher.*teachers.park: no domain/s,
  );
});

it('starts the student of one domain from its first expert', async () => {
  const fromOf = async (out) => JSON.parse(await readFile(join(out, 'state.json'), 'utf8')).stages['mopd-sft'].from;
  expect(await fromOf(dialled)).toBe('rl-zoo-max');
  expect(await fromOf((await trial(world, ['mopd.from=cold-start'])).out)).toBe('sft');
});

it('exports the cold start in place of a student that validation shows to be worse', async () => {
  let isSabotaged = false;
  const wrongWay = (row) => ({
    ...row,
    objective: { kind: 'weights', weights: row.objective.weights.map((weight) => -weight) },
  });
  const runtime = createTableRuntime({ onRows: (rows) => (isSabotaged ? rows.map(wrongWay) : rows) });
  const onEvent = (event) => {
    if (event.type === 'stage') isSabotaged = event.stage === 'mopd-sft';
  };
  const answers = (await linesOf(world.path('train.jsonl'))).map(({ prompt, answer }) => ({
    prompt,
    completion: answer,
  }));
  await writeLines(world.path('answers.jsonl'), answers);
  const set = [`sft.data=${world.path('answers.jsonl')}`, 'sft.epochs=20', 'mopd.sft={steps: 20, learningRate: 1}'];
  const { out, summary, warnings } = await trial(world, set, { runtime, onEvent });
  expect(summary.model.name).toBe('cold-start');
  expect(warnings).toContainEqual(
    expect.stringMatching(/student scores [\d.]+ below cold-start.*--checkpoint student/),
  );
  const coldStart = await trial(world, [...set, 'rl=', 'mopd=']);
  expect((await outcomeOf(out)).weights).toBe((await outcomeOf(coldStart.out)).weights);
  expect((await outcomeOf(dialled)).summary.model.name).toBe('student');
});
