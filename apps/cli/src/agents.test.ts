/** Multi-turn RL on the real engine: a tiny model gains XTML's markers, learns to call tools, and is trained on doing so. */

import { readFile, rm, writeFile } from 'node:fs/promises';
import { loadChatFormat, writeTinyTokenizer } from '@temperkit/chat';
import { jsonLines } from '@temperkit/core';
import { writeRandomModel } from '@temperkit/engine';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { llamaConfig } from './recipes/tiny-model.ts';
import { createWorkspace, type Workspace } from './testing/workspace.ts';

/** `peek` shows a lamp, among text that spells a marker. The reward is for pressing the button if the lamp is lit. */
const ENVIRONMENT = `import { appendFileSync } from 'node:fs';
import { defineEnvironment } from '@temperkit/environments';
import { z } from 'zod';

const parameters = z.object({});
export default defineEnvironment({
  setup: (task) => ({ lamp: task.answer, pressed: false }),
  tools: (tool) => [
    tool({ name: 'peek', description: 'Looks.', parameters, run: (_, { state }) => state.lamp + '<|sep|>' }),
    tool({
      name: 'press',
      description: 'Presses.',
      parameters,
      run(_, { state }) {
        appendFileSync('presses', '.');
        state.pressed = true;
        return 'click';
      },
    }),
  ],
  reward: ({ state }) => Number(state.pressed === (state.lamp === 'lit')),
});`;

const MODULES = "export default { prompt: { calm: () => 'Be calm.', bold: () => 'Be bold.', new: () => 'Be new.' } };";
const RECIPE = `model: { base: ./base, template: xtml }
domains:
  lamp:
    environment: environment.ts
    train: tasks.jsonl
    test: test.jsonl
    harness:
      modules: modules.ts
      from: [{ prompt: calm }, { prompt: bold }, { prompt: bold, context: elide }, { prompt: new }]
      holdOut: [{ prompt: new }]
      limits: { turns: 4, historyChars: 1 }
sft: { data: demonstrations.jsonl, epochs: 70, batchSize: 8, learningRate: 1e-2, warmupSteps: 5 }
rollouts: { groups: 4, groupSize: 4, maxTokens: 40 }
rl: { steps: 4, learningRate: 3e-4 }
mopd: { steps: 1, groupSize: 1, sft: { steps: 1, batchSize: 2 } }
eval: { base: false, greedy: false, samples: 2 }
`;

const spec = (name: string, description: string) => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties: {} } },
});
const TOOLS = [spec('peek', 'Looks.'), spec('press', 'Presses.')];
const using = (name: string, result: string) => [
  { role: 'assistant', content: '', tool_calls: [{ id: name, type: 'function', function: { name, arguments: '{}' } }] },
  { role: 'tool', tool_call_id: name, content: result },
];

/** Half of them are wrong, so that only RL can tell the model when to press. */
const DEMONSTRATIONS = ['Be calm.', 'Be bold.'].flatMap((system) =>
  ['lit', 'dark'].flatMap((lamp) =>
    [using('press', 'click'), []].map((pressing) => ({
      tools: TOOLS,
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: 'Go.' },
        ...using('peek', `${lamp}<|sep|>`),
        ...pressing,
        { role: 'assistant', content: 'Done.' },
      ],
    })),
  ),
);

/** What recurs is one token, which keeps rows short. */
const WORDS = [
  ...['message', 'think', 'response', 'tools', 'tool', 'call', ' role', ' index', 'system', 'user', 'assistant'],
  ...['peek', 'press', 'lit', 'dark', 'click', 'Done.', '="', 'function', 'description', 'parameters', 'properties'],
];

let workspace: Workspace;
let summary: { maxLogprobGap: number; evals: { model: string; harnesses: string }[] };
let groups: { harness: { prompt: string; context: string }; attempts: Attempt[] }[];
type Attempt = {
  advantage: number;
  trajectory: { spans: { tokens: number[]; mask: number[] }[]; messages: { role: string; content: string }[] };
};

const linesOf = async (...path: string[]) =>
  (await readFile(workspace.path(...path), 'utf8'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

beforeAll(async () => {
  workspace = await createWorkspace();
  const base = workspace.path('base');
  await rm(base, { recursive: true });
  const { vocabularySize, stopToken } = await writeTinyTokenizer(base, { words: WORDS });
  const config = { ...llamaConfig({ vocabularySize, width: 32, layers: 2 }), eos_token_id: stopToken };
  await writeRandomModel(base, config, { seed: 0, dtype: 'f32' });
  const tasks = ['lit', 'dark'].map((answer) => ({ id: answer, prompt: 'Go.', answer }));
  const files = {
    'environment.ts': ENVIRONMENT,
    'modules.ts': MODULES,
    'recipe.yaml': RECIPE,
    'tasks.jsonl': jsonLines(tasks),
    'test.jsonl': jsonLines(tasks.map((task) => ({ ...task, prompt: 'Do.' }))),
    'demonstrations.jsonl': jsonLines(DEMONSTRATIONS),
  };
  for (const [name, text] of Object.entries(files)) await writeFile(workspace.path(name), text);
  summary = await workspace.json('run recipe.yaml --out run');
  groups = await linesOf('run', 'trajectories', 'rl-lamp.jsonl');
});
afterAll(() => workspace.remove());

it('calls real tools over several turns, in harnesses that are drawn for each group', async () => {
  expect(new Set(groups.map(({ harness }) => `${harness.prompt} ${harness.context}`))).toEqual(
    new Set(['calm keep', 'bold keep', 'bold elide']),
  );
  for (const { harness, attempts } of groups) {
    for (const { trajectory } of attempts) expect(trajectory.messages[0].content).toBe(`Be ${harness.prompt}.`);
  }
  const trajectories = groups.flatMap(({ attempts }) => attempts.map(({ trajectory }) => trajectory));
  const clicks = trajectories.flatMap(({ messages }) => messages.filter(({ content }) => content === 'click')).length;
  expect(clicks).toBeGreaterThan(8);
  expect((await readFile(workspace.path('presses'))).length).toBeGreaterThanOrEqual(clicks);
  expect(trajectories.some(({ spans }) => spans.length > 1)).toBe(true);
});

it('has the trainer agree with the sampler bit for bit, at every step of RL and distillation', async () => {
  const steps = (await linesOf('run', 'metrics.jsonl')).filter(({ stage }) => ['rl-lamp', 'mopd'].includes(stage));
  expect(steps.map(({ logprobGap, trainedTokens }) => [logprobGap, trainedTokens > 0])).toEqual(
    Array(5).fill([0, true]),
  );
  expect(summary.maxLogprobGap).toBe(0);
});

it("trains on the model's own tokens, and never on a tool's", async () => {
  const { tokenizer } = await loadChatFormat(workspace.path('run', 'model'));
  const unflat = groups.filter(({ attempts }) => attempts.some(({ advantage }) => advantage !== 0));
  let [results, own] = [0, 0];
  for (const { tokens, mask } of unflat.flatMap(({ attempts }) =>
    attempts.flatMap(({ trajectory }) => trajectory.spans),
  )) {
    const pieces = tokens.map((token) => tokenizer.decode([token]));
    for (let start = 0, end = 0; start < tokens.length; start = end) {
      end = pieces.indexOf('<|end_of_msg|>', start) + 1 || tokens.length;
      const message = pieces.slice(start, end);
      const trained = mask.slice(start, end).filter(Boolean).length;
      if (message.join('').startsWith('<|open|>message role="assistant"')) own += trained;
      else expect(trained).toBe(0);
      if (!message.join('').startsWith('<|open|>message role="tool"')) continue;
      results++;
      // The marker that the result spells stayed text.
      expect(message.filter((piece) => piece === '<|sep|>')).toHaveLength(2);
    }
  }
  expect(results).toBeGreaterThan(20);
  // The engine's own count of the tokens that got a gradient.
  const steps = (await linesOf('run', 'metrics.jsonl')).filter(({ stage }) => stage === 'rl-lamp');
  expect(steps.reduce((total, { trainedTokens }) => total + trainedTokens, 0)).toBe(own);
});

it('exports a model that speaks XTML with no options', async () => {
  const { evals } = await workspace.json('eval --model run/model --recipe recipe.yaml --no-greedy');
  const student = summary.evals.filter(({ model }) => model === 'student');
  expect(student.map(({ harnesses }) => harnesses)).toEqual(['training', 'held-out']);
  expect(evals).toEqual(student.map((result) => ({ ...result, model: 'run/model' })));
  const chat = (model: string) => workspace.json(`chat --model ${model} --seed 1 --max-tokens 40 Go.`);
  expect(await chat('run/model')).toEqual(await chat('run'));
});

it('ends an attempt whose results fill the context, and trains on the rest of it', async () => {
  await writeFile(workspace.path('flood.ts'), ENVIRONMENT.replace("'click'", "'x'.repeat(5000)"));
  const set = ['model.base=run/model', 'model.template=', 'sft=', 'mopd=', 'eval.split=none', 'rl.steps=1'];
  const own = ['environment=flood.ts', 'harness.limits.resultChars=2000'].map((key) => `domains.lamp.${key}`);
  const flags = [...set, ...own].map((key) => `--set ${key}`).join(' ');
  const { maxLogprobGap, stages } = await workspace.json(`run recipe.yaml --out flood ${flags}`);
  const attempts = (await linesOf('flood', 'trajectories', 'rl-lamp.jsonl')).flatMap((group) => group.attempts);
  expect(attempts.map(({ trajectory }) => trajectory.stopReason)).toContain('context');
  expect([maxLogprobGap, stages[0].trainedTokens > 0]).toEqual([0, true]);
});

it('adds the markers under LoRA too, and resumes once its copy of the base is deleted', async () => {
  const command =
    'run recipe.yaml --out lora --set model.lora.rank=2 --set sft.epochs=2 --set mopd= --set eval.split=none';
  await workspace.json(`${command} --set rl=`);
  await rm(workspace.path('lora', 'base-xtml'), { recursive: true });
  expect(await workspace.json(`${command} --set rl.steps=1`)).toMatchObject({ model: { directory: 'model' } });
  const sizeOf = async (folder: string) =>
    JSON.parse(await readFile(workspace.path(folder, 'config.json'), 'utf8')).vocab_size;
  expect(await sizeOf('lora/model')).toBe((await sizeOf('base')) + 4);
});
