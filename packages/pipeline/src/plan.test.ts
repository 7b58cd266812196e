import { afterAll, beforeAll, expect, it } from 'vitest';
import { planRun } from './index.ts';
import { agentRecipe, calling, createAgentWorld, scriptedRuntime, vaultPolicy, watchVault } from './testing/agents.ts';
import { afterStep, trial } from './testing/runs.ts';
import { scratchFolder } from './testing/scratch.ts';
import { createTableRuntime } from './testing/table-runtime.ts';
import { createWorld, type World, writeLines } from './testing/world.ts';

const scratch = scratchFolder(afterAll);
let world: World;
beforeAll(async () => {
  world = await createWorld(scratch);
});

it('plans only what a run folder has left', async () => {
  const out = world.path('stopped');
  await expect(trial(world, [], { out, abortAt: afterStep('rl-zoo-max', 3) })).rejects.toThrow('stopped by the test');
  const plan = (more, ...set) =>
    planRun({ recipe: world.recipe('eval.split=none', ...set), runtime: createTableRuntime(), out, ...more });
  const stepsOf = ({ stages }) => stages.map(({ id, steps }) => `${id} ${steps}`);
  expect(stepsOf(await plan())).toEqual(['rl-zoo-max 1', 'rl-zoo-low 4', 'mopd-sft 3', 'mopd 3']);
  expect((await plan()).finished).toEqual(['sft']);
  expect(stepsOf(await plan({ redo: 'sft' })).slice(0, 2)).toEqual(['sft 20', 'rl-zoo-max 4']);
  await expect(plan({}, 'sft.learningRate=0.1')).rejects.toThrow(/cannot resume.*--redo sft/);
});

it("counts an agent's tokens as the run will, to within 30%", async () => {
  const agents = await createAgentWorld(scratch);
  watchVault();
  const result = (content) => ({ role: 'tool', tool_call_id: '1', content });
  const tools = ['peek', 'enter'].map((name) => ({ type: 'function', function: { name } }));
  const messages = [
    { role: 'user', content: 'Open it.' },
    ...[calling('peek', {}), result('§4'), calling('enter', { code: '4' }), result('§4')],
    { role: 'assistant', content: 'Done.' },
  ];
  await writeLines(agents.path('sft.jsonl'), [{ messages, tools }]);
  const domain = { environment: agents.path('vault.ts'), harness: 'minimal' };
  const files = { train: agents.path('train.jsonl'), test: agents.path('test.jsonl') };
  const set = [
    ...agentRecipe({ ...domain, ...files }).filter((each) => each !== 'sft='),
    ...['sft.epochs=1', 'rl.steps=8', 'rollouts.groupSize=3', 'eval={split: test, base: false, greedy: false}'],
  ];
  const runtime = scriptedRuntime(vaultPolicy);
  const { out } = await trial(agents, [...set, 'rl='], { runtime });
  const { stages } = await planRun({ recipe: agents.recipe(...set), runtime, out });
  const { summary } = await trial(agents, set, { runtime, out });
  expect(stages).toHaveLength(1);
  expect(stages[0].trainTokens / summary.stages[1].trainedTokens).toBeGreaterThan(0.7);
  expect(stages[0].trainTokens / summary.stages[1].trainedTokens).toBeLessThan(1.3);
});

it('plans no reply of the evaluation to be longer than eval.maxTokens', async () => {
  const sampled = async (limit) => {
    const recipe = world.recipe('eval.split=test', `eval.maxTokens=${limit}`);
    return (await planRun({ recipe, runtime: createTableRuntime() })).eval.sampleTokens;
  };
  expect(await sampled(1)).toBeGreaterThan(0);
  expect(await sampled(2)).toBe(2 * (await sampled(1)));
});
