import { writeFile } from 'node:fs/promises';
import { EFFORT_SENTENCES, loadChatFormat } from '@temperkit/chat';
import { maskedPositions, OutageError, type Row } from '@temperkit/core';
import { PRESETS } from '@temperkit/harness';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { evaluate, findCheckpoint, planRun, readRun } from '../index.ts';
import {
  agentRecipe,
  calling,
  createAgentWorld,
  groupsOf,
  type Policy,
  scriptedRuntime,
  type VaultWatch,
  vaultPolicy,
  watchVault,
} from '../testing/agents.ts';
import { afterStep, outcomeOf, trial } from '../testing/runs.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { type World, writeLines } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
let vault: VaultWatch;
let decode: (tokens: ArrayLike<number>) => string;
beforeAll(async () => {
  world = await createAgentWorld(scratch);
  const { tokenizer } = await loadChatFormat(world.path('model'));
  decode = (tokens) => tokenizer.decode(Array.from(tokens));
});
beforeEach(() => {
  vault = watchVault();
});
afterEach(() => expect(vault.open, 'worlds left open').toBe(0));

const vaultRecipe = (keys: object = {}) =>
  agentRecipe({ environment: world.path('vault.ts'), generate: { train: 12 }, harness: 'minimal', ...keys });
const run = (set: string[], policy: Policy = vaultPolicy, options = {}) =>
  trial(world, set, { runtime: scriptedRuntime(policy), ...options });
const plan = (set: string[]) => planRun({ recipe: world.recipe(...set), runtime: scriptedRuntime(vaultPolicy) });
const trainedText = ({ tokens, mask }: Pick<Row, 'tokens' | 'mask'>) =>
  decode(maskedPositions(mask).map((i) => Number(tokens[i])));
const attemptsOf = async (out: string) => (await groupsOf(out)).flatMap(({ attempts }) => attempts);

describe('a run of every stage', () => {
  const harness = { from: ['minimal', 'hermes', 'openclaw', 'codex'], holdOut: ['codex'] };
  const everyStage = () => [
    ...vaultRecipe({ harness, generate: { train: 12, validation: 2, test: 3 } }),
    `sft={data: ${world.path('sft.jsonl')}}`,
    'rl={steps: 2, learningRate: 0.05, budgetSamples: 1, validationSamples: 1, efforts: {low: {multiplier: 1.5}}}',
    'mopd={steps: 1, groupSize: 1, sft: {steps: 1, batchSize: 2}}',
    'eval={split: test, base: false, greedy: false, samples: 1}',
    'checkpoints.everySteps=1',
  ];
  const rows: Row[] = [];
  let whole: Awaited<ReturnType<typeof trial>>;
  beforeAll(async () => {
    watchVault();
    const onRows = (batch: readonly Row[]) => void rows.push(...batch);
    whole = await trial(world, everyStage(), { runtime: scriptedRuntime(vaultPolicy, { onRows }) });
  });

  it('trains on each of its own turns, and on no result of a tool', () => {
    const agents = rows.filter(({ tokens }) => decode(tokens).includes('§'));
    expect(new Set(agents.map(({ objective }) => objective.kind))).toEqual(new Set(['policy', 'weights', 'distill']));
    const call = (body: string) => `<tool_call>\n\\{"name": ${body}\\}\n</tool_call><\\|im_end\\|>`;
    const own = `^${call('"peek", "arguments": \\{\\}')}${call('"enter", "arguments": \\{"code":"\\w+"\\}')}Done\\.<\\|im_end\\|>$`;
    for (const row of agents) expect(trainedText(row)).toMatch(new RegExp(own));
    expect(whole.summary.maxLogprobGap).toBe(0);
    expect(whole.steps.find(({ stage }) => stage === 'rl-zoo-low')?.metrics).toMatchObject({ turns: 3, toolCalls: 2 });
  });

  it('gives a group one harness, draws again for the next, and never trains in one that is held out', async () => {
    const groups = [...(await groupsOf(whole.out, 'rl-zoo-low')), ...(await groupsOf(whole.out, 'mopd'))];
    expect(new Set(groups.map(({ harness }) => harness?.prompt))).toEqual(new Set(['brief', 'hermes', 'openclaw']));
    for (const { harness, attempts } of groups) {
      for (const { trajectory } of attempts) {
        expect(decode(trajectory.spans[0].tokens).includes('delegate_task')).toBe(harness?.subagents === 'delegate');
      }
    }
  });

  it('counts all output against a budget', async () => {
    const [{ attempts }] = await groupsOf(whole.out, 'rl-zoo-low');
    expect(attempts[0].used).toBe(attempts[0].trajectory.spans[0].logprobs.length);
  });

  it('tells the effort to the student, and not to the expert', () => {
    for (const { tokens, objective } of rows.filter((row) => decode(row.tokens).includes('§'))) {
      expect(decode(tokens).includes(EFFORT_SENTENCES.low)).toBe(objective.kind !== 'policy');
    }
  });

  it('scores held-out harnesses in rows of their own, as evaluate does', async () => {
    const student = whole.summary.evals.filter(({ model }) => model === 'student');
    expect(student.map(({ harnesses }) => harnesses)).toEqual(['training', 'held-out']);
    const prompts: string[] = [];
    const runtime = scriptedRuntime((turn) => {
      prompts.push(turn.prompt);
      return vaultPolicy(turn);
    });
    const { domains } = (await readRun(whole.out)).recipe;
    const options = { runtime, domains, greedy: false, samples: 1, maxTokens: 200 };
    expect(await evaluate({ ...(await findCheckpoint(whole.out)), ...options })).toEqual(student);
    expect(prompts.map((prompt) => prompt.includes('spawn_agent'))).toEqual([
      ...Array(9).fill(false),
      ...Array(9).fill(true),
    ]);
  });

  it('resumes to the same weights and logs, even from the middle of a tool call', async () => {
    const out = world.path('broken');
    const stopped = 'stopped by the test';
    await expect(run(everyStage(), vaultPolicy, { out, abortAt: afterStep('rl-zoo-low', 1) })).rejects.toThrow(stopped);
    const controller = new AbortController();
    vault.onPeek = () => controller.abort(new Error(stopped));
    await expect(run(everyStage(), vaultPolicy, { out, controller })).rejects.toThrow(stopped);
    await run(everyStage(), vaultPolicy, { out });
    expect(await outcomeOf(out)).toEqual(await outcomeOf(whole.out));
    const changed = run([...everyStage(), 'domains.zoo.harness.holdOut=[hermes]'], vaultPolicy, { out });
    await expect(changed).rejects.toThrow(/harness\.holdOut was \["codex"\]/);
  });

  it('is planned with its turns and what its harnesses add', async () => {
    const { agents, stages } = await plan([...everyStage(), 'model.toolDeclaration=schemas']);
    expect(agents).toEqual([{ domain: 'zoo', training: 3, heldOut: 1, turns: 4 }]);
    expect(stages.find(({ id }) => id === 'mopd')?.contextTokens).toBeGreaterThan(3 * 1000);
  });
});

it('trains a subagent and a rewritten history as spans of their own, under the effort too', async () => {
  const policy: Policy = (turn) => {
    if (turn.prompt.includes('You are a subagent')) return vaultPolicy(turn);
    return turn.results.length === 0 ? calling('Agent', { prompt: 'Open it.' }) : 'It is open.';
  };
  const rows: Row[] = [];
  const set = [
    ...vaultRecipe({ harness: { from: [{ subagents: 'agent', context: 'elide' }], limits: { historyChars: 30 } } }),
    'rl={steps: 1, budgetSamples: 1, efforts: {low: {multiplier: 2}}}',
    'mopd={steps: 1, groups: 1, groupSize: 1, sft: {steps: 1, batchSize: 3, trajectories: 1}}',
  ];
  const runtime = scriptedRuntime(policy, { onRows: (batch) => void rows.push(...batch) });
  const { summary } = await trial(world, set, { runtime });
  const [primed, distilled] = ['weights', 'distill'].map((kind) =>
    rows.filter(({ objective }) => objective.kind === kind),
  );
  expect(distilled.map(trainedText)).toEqual([
    expect.stringMatching(/"Agent".*It is open/s),
    expect.stringMatching(/"peek".*"enter"/s),
    'Done.<|im_end|>',
  ]);
  const systemsOf = (some: Row[]) => some.map(({ tokens }) => decode(tokens).split('<|im_end|>')[0]).sort();
  expect(systemsOf(primed)).toEqual(systemsOf(distilled));
  expect(summary.maxLogprobGap).toBe(0);
});

it('carries paused attempts, with their worlds, over a step and a resume', async () => {
  const slow: Policy = (turn) => (turn.results.length > 0 && turn.luck > 0.7 ? calling('peek', {}) : vaultPolicy(turn));
  const set = [
    ...vaultRecipe(),
    'rollouts.lambda=0.5',
    'rl.steps=5',
    'rl.dropFlatGroups=false',
    'checkpoints.everySteps=1',
  ];
  const out = world.path('paused');
  await expect(run(set, slow, { out, abortAt: afterStep('rl-zoo', 2) })).rejects.toThrow('stopped');
  const { summary } = await run(set, slow, { out });
  const attempts = await attemptsOf(out);
  expect(attempts.some(({ trajectory }) => new Set(trajectory.spans[0].versions).size > 1)).toBe(true);
  for (const { reward, trajectory } of attempts)
    expect(reward).toBe(Number(/^§\d$/.test(trajectory.messages.at(-2).content)));
  expect(summary.maxLogprobGap).toBe(0);
});

it.each<[string, Policy, string, RegExp]>([
  ['loops for ever', () => calling('peek', {}), 'turns', /^§/],
  ['calls an unknown tool', () => calling('pick', {}), 'turns', /no tool named "pick"/],
  ['breaks its JSON', () => calling('enter', '{"code": '), 'turns', /not valid JSON/],
  ['gives the wrong type', () => calling('enter', { code: 1 }), 'turns', /^Error: .*code/s],
  ['never ends its turn', ({ results }) => (results[0] ? 'a'.repeat(500) : calling('peek', {})), 'length', /^§/],
])('goes on when the model %s', async (_, policy, stopReason, result) => {
  const { out } = await run(vaultRecipe({ harness: { from: ['minimal'], limits: { turns: 3 } } }), policy);
  const attempts = await attemptsOf(out);
  expect(attempts).toHaveLength(12);
  for (const { reward, trajectory } of attempts) {
    expect([reward, trajectory.stopReason]).toEqual([0, stopReason]);
    expect(trajectory.messages.find(({ role }) => role === 'tool')?.content).toMatch(result);
  }
});

describe('an outage', () => {
  it('leaves its attempt out, and the run goes on', async () => {
    let peeks = 0;
    vault.onPeek = () => {
      if (++peeks % 4 === 0) throw new OutageError('the vault is down');
    };
    const { out, warnings, steps } = await run(vaultRecipe());
    expect(await attemptsOf(out)).toHaveLength(9);
    expect((await groupsOf(out)).flatMap(({ outages }) => outages ?? [])).toEqual(Array(3).fill('the vault is down'));
    expect(steps.map(({ metrics }) => metrics.outageShare)).toEqual([1 / 6, 2 / 6]);
    expect(warnings.filter((warning) => warning.includes('the vault is down'))).toHaveLength(1);
  });

  it('that lasts stops the run, which resumes once it is over', async () => {
    vault.onPeek = () => {
      throw new OutageError('the vault is down');
    };
    const set = [...vaultRecipe(), 'rl.steps=1', 'rollouts.groups=16'];
    const out = world.path('down');
    await expect(run(set, vaultPolicy, { out })).rejects.toThrow(/16 of the last 16 groups.*the vault is down/);
    vault.onPeek = undefined;
    await run(set, vaultPolicy, { out });
    expect(await attemptsOf(out)).toHaveLength(32);
  });
});

it("draws from a user's own modules", async () => {
  await writeFile(world.path('modules.ts'), "export default { prompt: { pirate: () => 'Arr.' } };");
  const { out } = await run(
    vaultRecipe({ harness: { modules: world.path('modules.ts'), from: [{ prompt: 'pirate' }] } }),
  );
  const [{ harness, attempts }] = await groupsOf(out);
  expect(harness).toEqual({ ...PRESETS.minimal, prompt: 'pirate' });
  expect(attempts[0].trajectory.messages[0]).toEqual({ role: 'system', content: 'Arr.' });
});

describe('a built-in environment', () => {
  it('runs its own tools', async () => {
    const policy: Policy = ({ results }) => results[0] ?? calling('calculate', { expression: '6 * 7' });
    await writeLines(world.path('sums.jsonl'), [{ prompt: 'Six sevens?', answer: '42' }]);
    const { out } = await run(agentRecipe({ environment: 'calculator', train: world.path('sums.jsonl') }), policy);
    expect((await attemptsOf(out)).map(({ reward }) => reward)).toEqual(Array(12).fill(1));
  });

  it('generates its tasks, and says why a judge gave no score', async () => {
    await writeFile(world.path('judge.ts'), 'export default () => { throw new Error("no credit") }');
    const messages = [
      { role: 'user', content: 'Hello.' },
      { role: 'assistant', content: 'Good day.' },
    ];
    await writeLines(world.path('talk.jsonl'), [{ messages }]);
    const talk = { environment: 'replay', train: world.path('talk.jsonl'), judge: world.path('judge.ts') };
    const set = [...agentRecipe(talk), 'domains.desk={environment: office, generate: {train: 2}}', 'rl.steps=1'];
    const { steps, warnings } = await run(set, () => 'Done.');
    expect(steps.map(({ stage, metrics }) => [stage, metrics.ungradedShare])).toEqual([
      ['rl-zoo', 1],
      ['rl-desk', 0],
    ]);
    expect(warnings.join()).toMatch(/domains\.zoo: .*judge failed: .*no credit/);
  });

  it('replays a log: one message, graded on its calls, and no tool runs', async () => {
    const parameters = { type: 'object', properties: { order: { type: 'string' } } };
    const tools = [{ type: 'function', function: { name: 'refund', parameters } }];
    const messages = [{ role: 'user', content: 'Refund A1.' }, calling('refund', { order: 'A1' })];
    await writeLines(world.path('log.jsonl'), [{ messages, tools }]);
    const policy: Policy = ({ luck }) => calling(luck < 0.5 ? 'refund' : 'cancel', { order: 'A1' });
    const { out, summary } = await run(agentRecipe({ environment: 'replay', train: world.path('log.jsonl') }), policy);
    for (const { reward, trajectory } of await attemptsOf(out)) {
      expect(trajectory.messages.map(({ role }) => role)).toEqual(['user', 'assistant']);
      expect(decode(trajectory.spans[0].tokens)).toContain('"properties"');
      expect(reward).toBe(Number(trainedText(trajectory.spans[0]).includes('refund')));
    }
    expect(summary.stages[0].trainedTokens).toBeGreaterThan(0);
  });
});

it.each<[object, RegExp]>([
  [{ environment: 'ofice' }, /environment: there is no environment "ofice". Did you mean "office"\?/],
  [{ environment: 'none.ts' }, /environment: .*none\.ts/],
  [{ environment: 'search', options: { foldr: 'docs' } }, /options\.foldr: unknown key. Did you mean "folder"/],
  [{ environment: 'calculator' }, /generate: calculator generates no tasks/],
  [{ environment: 'research' }, /research needs a judge/],
  [{ verifier: 'number' }, /verifier: an environment grades its own tasks/],
  [{ options: { a: 1 } }, /vault\.ts cannot read the domain's options/],
  [{ harness: 'claude' }, /domains\.zoo\.harness: There is no preset named "claude"/],
  [{ harness: { from: ['codex'], holdOut: ['codex'] } }, /leaves no combination to train on/],
  [{ harness: { limits: { turn: 3 } } }, /limits\.turn: unknown key. Did you mean "turns"/],
  [{ harness: { mcp: { a: { args: [] } } } }, /mcp\.a: give either a command or a url/],
  [{ sandbox: 'docker' }, /sandbox\.kind: .*virtual/],
])('refuses %j before training', async (keys, message) => {
  await expect(async () => plan(vaultRecipe(keys))).rejects.toThrow(message);
});

it.each([
  ['export default 1', /exports no environment/],
  ['export default () => { throw new Error("no key") }', /odd\.ts: its default export failed: no key/],
  ['export default { grade: () => [] }', /generates no tasks/],
  ['export default { grade: () => [] }; export const generate = () => [{ id: 1 }]', /generate must return tasks/],
])('refuses the environment file %j', async (source, message) => {
  await writeFile(world.path('odd.ts'), source);
  await expect(plan(vaultRecipe({ environment: world.path('odd.ts') }))).rejects.toThrow(message);
});
