/**
 * Pre-trains mini's base model, a miniature of Kimi K3, on worked examples as plain text: no XTML, no tools, no efforts.
 * `npm run mini:pretrain -- [--documents N] [--out DIR] [--threads N]`. Run it again to resume.
 */

import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { writeTinyTokenizer } from '@temperkit/chat';
import { createRandom, deriveSeed, jsonLines, type Message, pick, type Random } from '@temperkit/core';
import { createRuntime, writeRandomModel } from '@temperkit/engine';
import { parseRecipe, runRecipe } from '@temperkit/pipeline';
import { checkedLine } from '../../apps/cli/src/recipes/mini/judging.ts';
import { BASE_MODEL } from '../../apps/cli/src/recipes/mini/recipe.ts';
import { functions } from '../../apps/cli/src/recipes/mini/tasks/functions.ts';
import { drawFrom, type Move } from '../../apps/cli/src/recipes/mini/tasks/kind.ts';
import { lines } from '../../apps/cli/src/recipes/mini/tasks/lines.ts';
import { stock } from '../../apps/cli/src/recipes/mini/tasks/stock.ts';
import { sums } from '../../apps/cli/src/recipes/mini/tasks/sums.ts';
import { TASK_WORDS, VOCABULARY_ROWS } from '../../apps/cli/src/recipes/mini/vocabulary.ts';
import { showEvents } from '../../apps/cli/src/terminal/events.ts';
import { createProgress } from '../../apps/cli/src/terminal/progress.ts';
import { miniature } from './miniature.ts';

const TEMPLATE = '{% for message in messages %}{{ message.content + eos_token }}{% endfor %}';
const MIXTURE = [sums, sums, sums, sums, stock, stock, stock, functions, functions, lines, null];

function turnsOf(move: Move): Message[] {
  const act = 'reply' in move ? move.reply : 'tool' in move ? Object.values(move.arguments).join('') : move.content;
  const said: Message = { role: 'assistant', content: `${move.thinking}\n${act}` };
  return 'result' in move ? [said, { role: 'user', content: move.result }] : [said];
}

/** None is hasty: only SFT's demonstrations bring that. */
function documentOf(random: Random): object {
  const kind = pick(MIXTURE, random);
  if (!kind) return checkedLine(random);
  const { prompt, solve } = drawFrom(kind, 'train', random);
  const moves = solve(pick(['terse', 'plain', 'thorough'] as const, random), random);
  const upToTheFile = moves.slice(0, moves.findIndex((move) => 'path' in move) + 1 || undefined);
  return { messages: [{ role: 'user', content: prompt }, ...upToTheFile.flatMap(turnsOf)] };
}

const { values } = parseArgs({
  options: {
    documents: { type: 'string', default: '300000' },
    out: { type: 'string', default: 'runs/mini-base' },
    threads: { type: 'string' },
  },
});
const out = resolve(process.env.INIT_CWD ?? '.', values.out);
const [base, data, template] = [
  join(out, 'untrained'),
  join(out, `${values.documents}.jsonl`),
  join(out, 'plain.jinja'),
];
if (!existsSync(base)) {
  const { stopToken } = await writeTinyTokenizer(base, { words: TASK_WORDS });
  await writeRandomModel(base, miniature({ vocab_size: VOCABULARY_ROWS, eos_token_id: stopToken }), {
    seed: 0,
    dtype: 'f32',
  });
}
const random = createRandom(deriveSeed('mini', 'pre-training'));
await writeFile(data, jsonLines(Array.from({ length: Number(values.documents) }, () => documentOf(random))));
await writeFile(template, TEMPLATE);

const recipe = parseRecipe({
  model: { base, template },
  sft: {
    data,
    batchSize: 48,
    optimizer: 'muon',
    learningRate: 6e-3,
    weightDecay: 0.02,
    warmupSteps: 50,
    balanceExperts: true,
  },
  checkpoints: { everyMinutes: 2 },
  eval: { split: 'none' },
});
const runtime = createRuntime({ threads: values.threads ? Number(values.threads) : undefined });
const onEvent = showEvents(createProgress(process.stderr));
await runRecipe({ recipe, runtime, out: join(out, 'run'), onEvent }).finally(() => runtime.close());

await mkdir(BASE_MODEL, { recursive: true });
for (const name of ['config.json', 'model.safetensors', 'tokenizer.json']) {
  await copyFile(join(out, 'run/model', name), join(BASE_MODEL, name));
}
console.log(`Wrote ${BASE_MODEL}.`);
