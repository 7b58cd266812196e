import { mkdtemp, rm } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { at, messageOf } from '@temperkit/core';
import { writeRandomModel } from '@temperkit/engine';
import { type Limits, measureLimits } from '@temperkit/native';
import { z } from 'zod';
import { describeResult, type Result } from './comparison.ts';
import { COMPARISONS } from './comparisons.ts';
import { type Measurement, measure, rowsOf } from './measure.ts';
import { roofline } from './roofline.ts';
import type { SideName } from './side.ts';
import { CONFIG, WORKLOADS, type Workload } from './workloads.ts';

const NAMES = [...WORKLOADS, ...COMPARISONS].map(({ name }) => name);
const USAGE = `Usage: npm run -s bench -- [--only ${NAMES.join('|')}] [--json] [--no-peers] [--repeats 5] [--threads 2]`;

function readOptions() {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean', default: false }] as const;
  const count = z.coerce.number().int().positive();
  const schema = z.object({
    only: z.array(z.enum(NAMES)).default(NAMES),
    repeats: count.default(5),
    threads: count.default(2),
    json: z.boolean(),
    'no-peers': z.boolean(),
  });
  try {
    const options = { only: { ...text, multiple: true }, repeats: text, threads: text, json: flag, 'no-peers': flag };
    return schema.parse(parseArgs({ options }).values);
  } catch (error) {
    console.error(`${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}\n${USAGE}`);
    process.exit(2);
  }
}

function resultsOf(workload: Workload, measurements: Measurement[], limits: Limits): Result[] {
  const { rate: limit, bound } = roofline(workload, limits);
  const detail = ({ rate, rates, peakBytes, setup }: Measurement) => ({ share: rate / limit, peakBytes, rates, setup });
  return rowsOf(workload.name, measurements, detail).map((row) => ({ ...row, limit, bound }));
}

function print(workload: Workload, measurements: Measurement[], limits: Limits): void {
  const { rate: limit, bound } = roofline(workload, limits);
  console.log(`\n${workload.name}: ${bound} allows ${limit.toFixed(0)} tokens/s`);
  for (const [index, { side, rate, rates, peakBytes, setup }] of measurements.entries()) {
    const cells = [
      side.padEnd(13),
      `${rate.toFixed(1)} tokens/s`.padStart(15),
      `(${Math.min(...rates).toFixed(0)} to ${Math.max(...rates).toFixed(0)})`.padEnd(14),
      `${((100 * rate) / limit).toFixed(0)}% of limit`.padStart(13),
      `peak ${(peakBytes / 1e9).toFixed(2)} GB`,
      (index > 0 ? `ratio ${(at(measurements, 0).rate / rate).toFixed(2)}` : '').padEnd(11),
      setup,
    ];
    console.log(`  ${cells.join('  ')}`);
  }
}

const { only, repeats, threads, json, 'no-peers': alone } = readOptions();
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-bench-'));
try {
  const folder = join(scratch, 'model');
  let written: Promise<string> | undefined;
  const model = () => (written ??= writeRandomModel(folder, CONFIG, { seed: 0, dtype: 'bf16' }).then(() => folder));
  const limits = measureLimits({ threads });
  const machine = { cpu: cpus()[0]?.model, threads, ...limits };
  const { flopsPerSecond: f32, backward16PerSecond, int8PerSecond: int8, bytesPerSecond } = limits;
  const rates = Object.entries({ f32, '16 bits': backward16PerSecond, int8 }).flatMap(([type, rate]) =>
    rate ? `${(rate / 1e9).toFixed(0)} in ${type}` : [],
  );
  const bandwidth = `${(bytesPerSecond / 1e9).toFixed(0)} GB/s`;
  if (!json)
    console.log(
      `${machine.cpu}, ${threads} threads: ${bandwidth}, and billions of operations a second: ${rates.join(', ')}`,
    );

  const results: Result[] = [];
  for (const workload of WORKLOADS.filter(({ name }) => only.includes(name))) {
    const sides: SideName[] = ['temperkit', ...(alone ? [] : workload.peers)];
    const measurements = await measure(workload, sides, { model: await model(), scratch, threads, repeats });
    results.push(...resultsOf(workload, measurements, limits));
    if (!json) print(workload, measurements, limits);
  }
  for (const { run } of COMPARISONS.filter(({ name }) => only.includes(name))) {
    const rows = await run({ scratch, threads, repeats, peers: !alone, model });
    results.push(...rows);
    if (!json) console.log(`\n${rows.map(describeResult).join('\n')}`);
  }
  if (json) console.log(JSON.stringify({ formatVersion: 1, machine, results }));
} finally {
  await rm(scratch, { recursive: true });
}
