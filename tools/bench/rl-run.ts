/** A whole run of RL, from the start of a process to its exported model, against a TRL script that does the same. */
import { spawnSync } from 'node:child_process';
import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jsonLines, sum } from '@temperkit/core';
import { measureLimits } from '@temperkit/native';
import type { RecipeInput } from '@temperkit/pipeline';
import { z } from 'zod';
import type { BenchContext, Comparison, Result } from './comparison.ts';
import { roofline } from './roofline.ts';
import { commandOf, environmentFor, type SideName } from './side.ts';
import { CONFIG, createJob, type Workload } from './workloads.ts';

const MAIN = fileURLToPath(new URL('../../apps/cli/dist/main.js', import.meta.url));
const WORKLOAD: Workload = { name: 'rl-run', kind: 'rl', prompts: 4, promptTokens: 40, attempts: 8, newTokens: 256 };
const STEPS = 3;

const REWARD = `export default ({ trajectory: { spans: [{ tokens, mask }] } }) => {
  const ids = tokens.filter((_, i) => mask[i]);
  return ids.reduce((a, b) => a + b) / ids.length / 1e4;
};`;

/** The random model, with a tokenizer that reads "t17 t4" as [17, 4], and a template that adds nothing to a prompt. */
async function writeModel(folder: string, weights: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const file of ['config.json', 'model.safetensors']) await symlink(join(weights, file), join(folder, file));
  const vocab = Object.fromEntries(Array.from({ length: CONFIG.vocab_size }, (_, id) => [id ? `t${id}` : '<end>', id]));
  const tokenizer = {
    added_tokens: [{ id: 0, content: '<end>', special: true }],
    normalizer: null,
    pre_tokenizer: { type: 'WhitespaceSplit' },
    model: {
      type: 'WordPiece',
      unk_token: 't1',
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab,
    },
    post_processor: null,
    decoder: { type: 'WordPiece', prefix: '##', cleanup: false },
  };
  const template = "{% for m in messages %}{{ m.content }} {% if m.role == 'assistant' %}<end>{% endif %}{% endfor %}";
  await writeFile(join(folder, 'tokenizer.json'), JSON.stringify(tokenizer));
  await writeFile(
    join(folder, 'tokenizer_config.json'),
    JSON.stringify({ eos_token: '<end>', chat_template: template }),
  );
}

function timed(side: SideName, [program = '', ...args]: string[], cwd: string, threads: number) {
  const start = performance.now();
  const env = environmentFor(side, threads);
  const { status, stdout } = spawnSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 2] });
  if (status !== 0) throw new Error(`${side} failed. See its messages above.`);
  return { seconds: (performance.now() - start) / 1000, output: JSON.parse(stdout) as unknown };
}

async function run({ scratch, threads, peers, model }: BenchContext): Promise<Result[]> {
  const folder = join(scratch, WORKLOAD.name);
  await writeModel(join(folder, 'base'), await model());
  const job = createJob(WORKLOAD, { model: await model(), threads, rounds: STEPS });
  const recipe: RecipeInput = {
    model: './base',
    runtime: { threads },
    domains: { ids: { train: 'train.jsonl', reward: 'reward.mjs' } },
    rollouts: { groups: job.prompts, groupSize: job.attempts, maxTokens: job.newTokens },
    rl: { steps: STEPS, learningRate: 1e-6 },
    eval: { split: 'none' },
  };
  const tasks = job.rounds.flat().map((ids) => ({ prompt: ids.map((id) => `t${id}`).join(' ') }));
  await writeFile(join(folder, 'train.jsonl'), jsonLines(tasks));
  await writeFile(join(folder, 'reward.mjs'), REWARD);
  await writeFile(join(folder, 'recipe.json'), JSON.stringify(recipe));
  await writeFile(join(folder, 'job.json'), JSON.stringify({ ...job, whole: true }));

  // A run takes minutes, so each side runs once.
  const own = timed(
    'temperkit',
    [process.execPath, MAIN, 'run', 'recipe.json', '--out', 'run', '--json'],
    folder,
    threads,
  );
  const { stages } = z.object({ stages: z.array(z.object({ trainedTokens: z.number() })) }).parse(own.output);
  const rate = sum(stages.map(({ trainedTokens }) => trainedTokens)) / own.seconds;
  const other = peers ? timed('TRL', [...commandOf('TRL'), 'job.json'], folder, threads) : null;
  const peer = other && z.object({ tokens: z.number() }).parse(other.output).tokens / other.seconds;
  const { rate: limit, bound } = roofline(WORKLOAD, measureLimits({ threads }));
  return [
    {
      name: WORKLOAD.name,
      ours: rate,
      peer,
      peerName: peers ? 'TRL' : null,
      unit: 'tokens/s',
      ratio: peer && rate / peer,
      limit,
      bound,
    },
  ];
}

export const rlRun: Comparison = { name: WORKLOAD.name, run };
