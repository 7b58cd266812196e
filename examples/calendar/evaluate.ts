/**
 * Scores a model greedily, by WorkBench's rules:
 *
 *     npx tsx examples/calendar/evaluate.ts --model DIR --data FOLDER [--today 2023-11-30] [--json]
 *
 * With `--restraint` in place of `--data`, the tasks are 100 requests that need no write, and one passes if it makes none.
 */
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { at, InputError, jsonLines, parseInput } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { evaluate, findCheckpoint, isRunFolder } from '@temperkit/pipeline';
import { z } from 'zod';
import { runScript } from '../run-script.ts';
import { drawRestraintTest } from './dataset.ts';
import { LIMITS } from './scoring.ts';
import { readWorkBench } from './workbench.ts';

const ENVIRONMENT = fileURLToPath(new URL('environment.ts', import.meta.url));

async function main(): Promise<void> {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
  const { values } = parseArgs({
    options: { model: text, checkpoint: text, data: text, today: text, restraint: flag, json: flag },
  });
  const { model, checkpoint, data, restraint, json } = values;
  if (!model || !data === !restraint) throw new InputError('Give --model DIR, and --data FOLDER or --restraint.');
  const today = parseInput(z.iso.date().optional(), values.today, '--today');
  const tasks = data ? await readWorkBench(data, today) : drawRestraintTest();
  // A run folder stands for its export.
  const isRun = await isRunFolder(model);
  const weights = checkpoint ? await findCheckpoint(model, checkpoint) : { base: isRun ? join(model, 'model') : model };

  const [runtime, scratch] = [createRuntime(), await mkdtemp(join(tmpdir(), 'calendar-'))];
  try {
    const test = join(scratch, 'test.jsonl');
    await writeFile(test, jsonLines(tasks));
    const harness = { from: [{ prompt: 'none' }], limits: { turns: LIMITS.turns } };
    const results = await evaluate({
      ...{
        ...weights,
        runtime,
        efforts: [],
        draft: undefined,
        greedy: 'only',
        by: 'kind',
        maxTokens: LIMITS.turnTokens,
      },
      domains: { calendar: { environment: ENVIRONMENT, harness, test } },
    });
    const { score, ci95, n, by = [] } = at(results, 0);
    const [passed, total] = [Math.round(score * n), tasks.length];
    if (json) return console.log(JSON.stringify({ passed, total }));
    for (const kind of by) console.log(`${Math.round(kind.score * kind.n)}/${kind.n}\t${kind.value}`);
    console.log(`Passed ${passed} of ${total}: ${score.toFixed(3)} [${ci95.map((end) => end.toFixed(3)).join(', ')}].`);
  } finally {
    await Promise.all([runtime.close(), rm(scratch, { recursive: true })]);
  }
}

runScript(main);
