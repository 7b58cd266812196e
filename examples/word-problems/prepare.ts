/** Turns SVAMP into this example's data: `npx tsx examples/word-problems/prepare.ts SVAMP_FILE`. */
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '@temperkit/core';
import { buildDataset } from './dataset.ts';
import { evaluate } from './equation.ts';
import { readSvamp } from './svamp.ts';

const DIRECTORY = fileURLToPath(new URL('data', import.meta.url));

async function prepare([file, ...extra]: string[]): Promise<void> {
  if (file === undefined || extra.length > 0) {
    throw new InputError(
      'Usage: npx tsx examples/word-problems/prepare.ts SVAMP_FILE (SVAMP.json, or its rows as JSONL)',
    );
  }
  const { problems, dropped } = await readSvamp(file);
  for (const { id, answer, equation } of dropped) {
    console.log(`Dropped ${id}: its answer is ${answer}, but its equation gives ${evaluate(equation)}.`);
  }
  const dataset = buildDataset(problems);
  await mkdir(DIRECTORY, { recursive: true });
  for (const [name, rows] of Object.entries(dataset)) {
    const path = join(DIRECTORY, `${name}.jsonl`);
    await writeFile(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    const stories = new Set(rows.flatMap((row) => ('story' in row ? [row.story] : []))).size;
    console.log(`${path}: ${rows.length} rows${stories > 0 ? ` from ${stories} stories` : ''}`);
  }
}

try {
  await prepare(process.argv.slice(2));
} catch (error) {
  if (!InputError.is(error)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
