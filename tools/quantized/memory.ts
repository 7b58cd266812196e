/** The peak resident memory of `temperkit run` on a model of 1.7 billion weights, from its start to its end. */
import { spawnSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { at, jsonLines } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { type RecipeInput, readMetrics } from '@temperkit/pipeline';
import { type Check, corpusIn } from './check.ts';

const BASE = 'HuggingFaceTB/SmolLM2-1.7B-Instruct';
const MAIN = fileURLToPath(new URL('../../apps/cli/dist/main.js', import.meta.url));
const [ROW_TOKENS, REPLY_TOKENS] = [1024, 256];
/** What the model's template adds to a prompt, and to the end of a reply. */
const [PROMPT_FRAME, REPLY_FRAME] = [30, 1];
const [MOST_LORA_BYTES, MOST_BYTES_A_WEIGHT] = [2.5e9, 10.5];

const REPORT_PEAK = `import { writeFileSync } from 'node:fs';
process.on('exit', () => writeFileSync('peak.txt', String(process.resourceUsage().maxRSS * 1024)));`;
/** Any reward that tells attempts apart makes every one of them train. */
const REWARD = 'export default ({ trajectory }) => trajectory.spans[0].tokens.at(-2) / 49152;';

/** Rows of `length` tokens, in which the reply continues the prompt's text. */
async function writeData({ file, scratch }: Parameters<Check>[0], length: number): Promise<void> {
  const { tokenizer, training, heldOut } = await corpusIn(file);
  const rowsIn = (windows: number[][], count: number, replyTokens: number) =>
    Array.from({ length: count }, (_, index) => {
      const tokens = windows
        .slice(3 * index, 3 * index + 3)
        .flat()
        .slice(0, length - PROMPT_FRAME - REPLY_FRAME);
      const [prompt, completion] = [tokens.slice(0, -replyTokens), tokens.slice(-replyTokens)];
      return { prompt: tokenizer.decode(prompt), completion: tokenizer.decode(completion) };
    });
  const tasks = rowsIn(training.slice(60), 2, REPLY_TOKENS - REPLY_FRAME).map(({ prompt }) => ({ prompt }));
  await writeFile(join(scratch, 'sft.jsonl'), jsonLines(rowsIn(training, 8, length - 64)));
  await writeFile(join(scratch, 'validation.jsonl'), jsonLines(rowsIn(heldOut, 2, length - 64)));
  await writeFile(join(scratch, 'tasks.jsonl'), jsonLines(tasks));
}

async function peakOf(scratch: string, recipe: RecipeInput): Promise<number> {
  await writeFile(join(scratch, 'recipe.json'), JSON.stringify({ ...recipe, eval: { split: 'none' } }));
  await writeFile(join(scratch, 'peak.mjs'), REPORT_PEAK);
  const args = ['--import', pathToFileURL(join(scratch, 'peak.mjs')).href, MAIN, 'run', 'recipe.json', '--out', 'run'];
  if (spawnSync(process.execPath, args, { cwd: scratch, stdio: ['ignore', 2, 2] }).status !== 0)
    throw new Error('The run failed.');
  return Number(await readFile(join(scratch, 'peak.txt'), 'utf8'));
}

export const loraMemory: Check = async (paths) => {
  const { scratch } = paths;
  await writeData(paths, ROW_TOKENS);
  await writeFile(join(scratch, 'reward.mjs'), REWARD);
  const peak = await peakOf(scratch, {
    model: { base: BASE, quantize: 'int4', lora: { rank: 16 } },
    runtime: { memory: '2.5GB' },
    sft: { data: 'sft.jsonl', validation: 'validation.jsonl', batchSize: 1, epochs: 1 },
    domains: { text: { train: 'tasks.jsonl', reward: 'reward.mjs' } },
    rollouts: { groups: 1, groupSize: 4, maxTokens: REPLY_TOKENS },
    rl: { steps: 2 },
  });
  const lines = await readMetrics(join(scratch, 'run'));
  const losses = lines.filter(({ type }) => type === 'validation').map(({ values }) => Number(values.loss));
  const sampled = lines
    .filter(({ stage, type }) => stage !== 'sft' && type === 'step')
    .map(({ values }) => values.sampledTokens);
  console.log(
    `Validation loss: ${losses.map((loss) => loss.toFixed(3)).join(', ')}. Mean tokens of RL's replies: ${sampled.join(', ')}.`,
  );
  console.log(`Peak: ${(peak / 1e9).toFixed(2)} GB`);
  return peak <= MOST_LORA_BYTES && at(losses, losses.length - 1) < at(losses, 0);
};

export const fullMemory: Check = async (paths) => {
  await writeData(paths, ROW_TOKENS / 2);
  const runtime = createRuntime();
  const { parameters } = await runtime.describe(BASE).finally(runtime.close);
  const peak = await peakOf(paths.scratch, {
    model: BASE,
    runtime: { memory: Math.floor(MOST_BYTES_A_WEIGHT * parameters) },
    sft: { data: 'sft.jsonl', batchSize: 4, epochs: 1 },
    export: false,
  });
  console.log(`Peak: ${(peak / 1e9).toFixed(2)} GB, or ${(peak / parameters).toFixed(2)} bytes a weight`);
  return peak <= MOST_BYTES_A_WEIGHT * parameters;
};
