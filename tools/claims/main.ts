/** `npm run -s claim -- NAME`: one claim of the Kimi K3 recipe, tested on a real model. Run it again to resume. */
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { codeOf, InputError, messageOf, parseInput } from '@temperkit/core';
import { createRuntime } from '@temperkit/engine';
import { z } from 'zod';
import { table } from '../../apps/cli/src/terminal/text.ts';
import type { Claim } from './claim.ts';
import { draft } from './draft.ts';
import { harness } from './harness.ts';
import { judge } from './judge.ts';
import { lengthCliff } from './length-cliff.ts';
import { mopd } from './mopd.ts';
import { partialRollouts } from './partial-rollouts.ts';
import { qat } from './qat.ts';
import type { ClaimResult } from './result.ts';
import { zoom } from './zoom.ts';

const CLAIMS = new Map(
  Object.entries({
    mopd,
    harness,
    draft,
    qat,
    judge,
    zoom,
    'length-cliff': lengthCliff,
    'partial-rollouts': partialRollouts,
  }),
);
const USAGE = `Usage: npm run -s claim -- ${[...CLAIMS.keys()].join('|')} [--from runs] [--data DIR] [--out DIR] [--scale 1] [--json]`;

const fixed = (value: number): string => value.toFixed(3);

const withoutObservations = (key: string, value: unknown): unknown => (key === 'observations' ? undefined : value);

function tableOf({ metric, sides }: ClaimResult): string[] {
  const rows = Object.entries(sides).map(([name, side]) => [
    name,
    fixed(side.score),
    `${fixed(side.difference)} [${side.ci95.map(fixed).join(', ')}]`,
    side.bySeed?.map(fixed).join(' ') ?? '',
    String(side.learningRate ?? ''),
    side.seconds?.toFixed(0) ?? '',
  ]);
  return table([['', metric, 'less the last [95%]', 'by seed', 'rate', 'seconds'], ...rows], 1);
}

const describe = ({ also, more = {}, ...result }: Awaited<ReturnType<Claim>>): string[] => [
  ...[result, ...(also ? [also] : [])].flatMap(tableOf),
  ...Object.entries(more).map(([name, value]) => `${name}: ${fixed(value)}`),
];

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { from: text, data: text, out: text, scale: text, json: { type: 'boolean' } },
  });
  const name = positionals.join(' ');
  const claim = CLAIMS.get(name);
  if (!claim) throw new InputError(USAGE);
  const scale = parseInput(z.coerce.number().positive().default(1), values.scale, '--scale');
  // npm starts scripts in the repository's root, but paths in the arguments mean the folder where they were typed.
  process.chdir(process.env.INIT_CWD ?? '.');
  const from = resolve(values.from ?? 'runs');
  const out = resolve(values.out ?? join(from, 'claims', name));
  function benchmark(file: string): string {
    const data = values.data ?? process.env.TEMPERKIT_DATA;
    if (data && existsSync(join(data, file))) return resolve(data, file);
    throw new InputError(
      `This claim needs --data DIR, a folder that holds ${file}. docs/benchmarks.md says where it is from.`,
    );
  }
  await mkdir(out, { recursive: true });

  // As in the examples' recipes. A draft head's speed is measured in the default arithmetic.
  const runtime = createRuntime(name === 'draft' ? {} : { matmul: 'int16' });
  const scaled = (count: number): number => Math.ceil(count * scale);
  const result = await claim({ runtime, from, out, benchmark, scaled }).finally(() => runtime.close());
  console.log(values.json ? JSON.stringify({ name, ...result }, withoutObservations) : describe(result).join('\n'));
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = InputError.is(error) || codeOf(error)?.startsWith('ERR_PARSE_ARGS') ? 2 : 1;
});
