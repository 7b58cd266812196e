import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Runtime } from '@temperkit/core';
import { findCheckpoint } from '@temperkit/pipeline';

export const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));
/** A run names its model and data by absolute paths. In a fixture they start with this. */
export const PLACEHOLDER = '/the/project';

export function relocate(from: string, to: string, oldPath: string, newPath: string): void {
  cpSync(from, to, { recursive: true });
  for (const name of readdirSync(to, { recursive: true, encoding: 'utf8' }).filter((each) => each.endsWith('.json'))) {
    writeFileSync(join(to, name), readFileSync(join(to, name), 'utf8').replaceAll(oldPath, newPath));
  }
}

const CHECKPOINTS = [
  ['finished', 'cold-start'],
  ['stopped', 'cold-start'],
  ['stopped', 'expert-sums-max'],
] as const;

/** Log-probabilities under each finished checkpoint of a fixture's runs, and under its export. */
export async function scoresOf(runtime: Runtime, project: string): Promise<Record<string, number[]>> {
  const found = CHECKPOINTS.map(async ([run, name]) => {
    const { base, checkpoint, qat } = await findCheckpoint(join(project, run), name);
    return [`${run}/${name}`, { base, checkpoint, qat }] as const;
  });
  const scores: Record<string, number[]> = {};
  for (const [name, options] of [
    ...(await Promise.all(found)),
    ['export', { base: join(project, 'finished/model') }] as const,
  ]) {
    const model = await runtime.open(options);
    scores[name] = Array.from(await model.score({ tokens: [257, 51, 43, 56, 258] }));
    await model.close();
  }
  return scores;
}
