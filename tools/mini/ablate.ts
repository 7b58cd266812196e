/**
 * Two ablations of `mini`. Run either again to resume.
 * `npm run mini:ablate -- harnesses [--out DIR] [--threads N]`
 * `npm run mini:ablate -- distillation RUN... [--out DIR] [--threads N]`
 */
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createRuntime } from '@temperkit/engine';
import { table } from '../../apps/cli/src/terminal/text.ts';
import { ablateDistillation } from './distillation.ts';
import { ablateHarnesses } from './harnesses.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { out: { type: 'string', default: 'runs/mini-ablations' }, threads: { type: 'string' } },
});
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);
const [which, ...runs] = positionals;
if (which !== 'harnesses' && !(which === 'distillation' && runs.length > 0)) {
  throw new Error('Say "harnesses", or "distillation" and the folders of finished runs of mini.');
}

const runtime = createRuntime({ threads: values.threads ? Number(values.threads) : undefined });
const out = fromCaller(values.out);
const work =
  which === 'harnesses' ? ablateHarnesses(runtime, out) : ablateDistillation(runtime, out, runs.map(fromCaller));
console.log(table(await work.finally(() => runtime.close()), 1).join('\n'));
