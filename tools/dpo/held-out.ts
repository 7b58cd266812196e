/**
 * DPO of SmolLM2-135M-Instruct under LoRA, at the default rate, and its accuracy on pairs that it did not train on.
 * Every reply is chosen under one instruction and rejected under the other, so length and wording alone score 0.5.
 */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at, createRandom, jsonLines, shuffled } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { parseRecipe, readMetrics, runRecipe } from '@temperkit/pipeline';

const WORDS = (
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen ' +
  'eighteen nineteen twenty'
).split(' ');
const HELD_OUT_SUMS = 40;

const sums = WORDS.flatMap((_, a) => WORDS.slice(a).map((_, b) => [a, b] as const));
const pairsOf = (some: typeof sums) =>
  some.flatMap(([a, b]) => {
    const [digits, words] = [`It is ${a + b}.`, `It is ${at(WORDS, a + b)}.`];
    return [
      { prompt: `What is ${a} + ${b}? Answer in digits.`, chosen: digits, rejected: words },
      { prompt: `What is ${a} + ${b}? Answer in words.`, chosen: words, rejected: digits },
    ];
  });

const directory = await mkdtemp(join(tmpdir(), 'temperkit-dpo-'));
const runtime = createRuntime();
try {
  const order = shuffled(sums, createRandom(0));
  await writeFile(join(directory, 'held-out.jsonl'), jsonLines(pairsOf(order.slice(0, HELD_OUT_SUMS))));
  await writeFile(join(directory, 'train.jsonl'), jsonLines(pairsOf(order.slice(HELD_OUT_SUMS))));
  const settings = {
    model: { base: 'HuggingFaceTB/SmolLM2-135M-Instruct', lora: { rank: 16 } },
    dpo: { data: 'train.jsonl', validation: 'held-out.jsonl', validateEvery: 12 },
    eval: { split: 'none' },
    export: false,
  };
  const out = join(directory, 'run');
  await runRecipe({ recipe: parseRecipe(settings, { directory }), runtime, out });
  const validations = (await readMetrics(out)).filter(({ type }) => type === 'validation');
  console.table(validations.map(({ step, values: { loss, accuracy } }) => ({ step, loss, accuracy })));
  // Chance, plus two of its standard errors.
  process.exitCode = Number(!((validations.at(-1)?.values.accuracy ?? 0) > 0.5 + 1 / Math.sqrt(2 * HELD_OUT_SUMS)));
} finally {
  await runtime.close();
  await rm(directory, { recursive: true });
}
