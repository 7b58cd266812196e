import { type ChildProcess, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { jsonLines } from '@temperkit/core';
import type { RecipeInput } from '@temperkit/pipeline';
import { digitSums } from '../recipes/digit-sums.ts';
import { writeTinyModel } from '../recipes/tiny-model.ts';

const MAIN = fileURLToPath(new URL('../../dist/main.js', import.meta.url));

/**
 * It tells an untrained model's attempts apart, so every RL step has a gradient. It also logs, as users' code does.
 * Under `GATE` it never grades a test task, so a run cannot finish before the signal that is meant for it.
 */
const REWARD = `console.log('loading the reward');
export default async ({ task, trajectory }) => {
  if (process.env.GATE && task.metadata?.split === 'test') {
    console.log('at the gate');
    await new Promise(() => setInterval(() => {}, 1000));
  }
  return (trajectory.spans[0].tokens.at(-1) % 5) / 4;
};`;

const RECIPE: RecipeInput = {
  model: './base',
  domains: { sums: { train: 'train.jsonl', validation: 'validation.jsonl', test: 'test.jsonl', reward: 'reward.ts' } },
  sft: { data: 'demonstrations.jsonl', epochs: 2, batchSize: 4, learningRate: 3e-3 },
  rollouts: { groups: 2, groupSize: 4, maxTokens: 6 },
  rl: {
    steps: 4,
    learningRate: 1e-3,
    validateEvery: 2,
    budgetSamples: 2,
    efforts: { max: { multiplier: null }, low: { multiplier: 1 } },
  },
  mopd: { steps: 3, learningRate: 1e-3, sft: { steps: 2, batchSize: 4 } },
  checkpoints: { everySteps: 2 },
};

interface CliOptions {
  input?: string;
  env?: Record<string, string>;
  /** Holds a run at its final evaluation, where it prints `at the gate`. */
  gate?: boolean;
  /** Called with each line of progress as it is printed. */
  onLine?: (line: string, child: ChildProcess) => void;
}

export interface Outcome {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

/** A folder with a tiny model, data and a recipe of every stage, and the built CLI to run in it. */
export async function createWorkspace() {
  const directory = await mkdtemp(join(tmpdir(), 'temperkit-cli-'));
  const path = (...parts: string[]) => join(directory, ...parts);
  await writeTinyModel(path('base'), { width: 32, layers: 1 });
  for (const [name, rows] of Object.entries(digitSums({ demonstrations: 12, train: 6, validation: 3, test: 4 }))) {
    await writeFile(path(`${name}.jsonl`), jsonLines(rows.map((row) => ({ ...row, split: name }))));
  }
  await writeFile(path('reward.ts'), REWARD);
  await writeFile(path('recipe.json'), JSON.stringify(RECIPE));

  const cli = async (args: string, { input = '', env: own, gate, onLine }: CliOptions = {}): Promise<Outcome> => {
    const env = { ...process.env, HF_HUB_OFFLINE: '1', XDG_CACHE_HOME: path('cache'), GATE: gate ? '1' : '', ...own };
    const child = spawn(process.execPath, [MAIN, ...args.split(' ').filter(Boolean)], { cwd: directory, env });
    const output = { stdout: '', stderr: '' };
    child.stdin.end(input);
    child.stdout.setEncoding('utf8').on('data', (text) => {
      output.stdout += text;
    });
    createInterface({ input: child.stderr }).on('line', (line) => {
      output.stderr += `${line}\n`;
      onLine?.(line, child);
    });
    const [code, signal] = await once(child, 'close');
    return { code, signal, ...output };
  };

  return {
    path,
    cli,
    /** The one value that a successful command prints under `--json`. */
    async json(args: string, input?: string) {
      const { code, stdout, stderr } = await cli(`${args} --json`, { input });
      if (code !== 0) throw new Error(`temperkit ${args} exited with ${code}:\n${stderr}`);
      return JSON.parse(stdout);
    },
    weightsOf: async (folder: string) =>
      createHash('sha256')
        .update(await readFile(path(folder, 'model.safetensors')))
        .digest('hex'),
    remove: () => rm(directory, { recursive: true }),
  };
}

export type Workspace = Awaited<ReturnType<typeof createWorkspace>>;
