import { chmod, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeTinyTokenizer } from '@temperkit/chat';
import { jsonLines } from '@temperkit/core';
import { writeRandomModel } from '@temperkit/engine';
import { llamaConfig } from '../../apps/cli/src/recipes/tiny-model.ts';
import { MARK } from './mark-tool.ts';

/** What recurs is one token, which keeps rows short. */
const WORDS = [
  ...['message', 'think', 'response', 'tools', 'tool', 'call', ' role', ' index', 'system', 'user', 'assistant'],
  ...['mark', 'Done.', '="', 'function', 'description', 'parameters', 'properties'],
];

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

const marking = (_: unknown, index: number) => [
  {
    role: 'assistant',
    content: '',
    tool_calls: [{ id: 'm', type: 'function', function: { name: 'mark', arguments: '{}' } }],
  },
  { role: 'tool', tool_call_id: 'm', content: String(index + 1) },
];

/** `sft.json` teaches an untrained model to call `mark` one to four times, and `rl.json` then trains it without end. */
export async function writeMarksProject(directory: string, sandbox: string): Promise<void> {
  // Under root, a sandbox's commands run as another user, who must reach its folder.
  await chmod(directory, 0o755);
  const base = join(directory, 'base');
  const { vocabularySize, stopToken } = await writeTinyTokenizer(base, { words: WORDS });
  const config = { ...llamaConfig({ vocabularySize, width: 32, layers: 2 }), eos_token_id: stopToken };
  await writeRandomModel(base, config, { seed: 0, dtype: 'f32' });

  const demonstrations = [1, 2, 3, 4].map((length) => ({
    tools: [MARK],
    messages: [
      { role: 'user', content: 'Go.' },
      ...Array.from({ length }, marking).flat(),
      { role: 'assistant', content: 'Done.' },
    ],
  }));
  const marks = {
    environment: beside('marks.ts'),
    train: 'tasks.jsonl',
    sandbox: { kind: sandbox },
    harness: { modules: beside('mark-tool.ts'), from: [{ prompt: 'none', tools: 'mark' }], limits: { turns: 6 } },
  };
  const recipes = {
    'sft.json': {
      model: { base: './base', template: 'xtml' },
      sft: { data: 'demonstrations.jsonl', epochs: 200, batchSize: 4, learningRate: 1e-2, warmupSteps: 5 },
    },
    'rl.json': {
      model: './cold/model',
      domains: { marks },
      rollouts: { groups: 4, groupSize: 3, lambda: 0.5, maxTokens: 60 },
      rl: { steps: 100_000, learningRate: 1e-5, dropFlatGroups: false },
      checkpoints: { everySteps: 2 },
    },
  };
  const files = {
    'demonstrations.jsonl': jsonLines(demonstrations),
    'tasks.jsonl': jsonLines([{ prompt: 'Go.' }]),
    ...Object.fromEntries(Object.entries(recipes).map(([name, recipe]) => [name, JSON.stringify(recipe)])),
  };
  for (const [name, text] of Object.entries(files)) await writeFile(join(directory, name), text);
}
