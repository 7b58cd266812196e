/**
 * Kills a multi-turn run of a tiny model at random moments, through the command line, and audits what it trained.
 *
 * Then it commits each of the three faults on a copy of the run, and fails unless the audit finds that one.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { at, createRandom } from '@temperkit/core';
import { audit, type Fault, readPool, STAGE } from './audit.ts';
import { writeMarksProject } from './marks-project.ts';
import { readState, type SavedPool } from './run-files.ts';

const CLI = fileURLToPath(new URL('../../apps/cli/dist/main.js', import.meta.url));
/** The share of kills that fall while the run is still starting, and tidying up after the last. */
const EARLY_SHARE = 0.2;

const text = (value: string) => ({ type: 'string', default: value }) as const;
const { values: flags } = parseArgs({ options: { kills: text('50'), seed: text('1'), sandbox: text('bubblewrap') } });
const scratch = await mkdtemp(join(tmpdir(), 'temperkit-kills-'));

function start(recipe: string, out: string, env: object = {}) {
  const child = spawn(process.execPath, [CLI, 'run', recipe, '--out', out, '--threads', '1'], {
    cwd: scratch,
    // What a killed sandbox leaves behind goes with the rest.
    env: { ...process.env, TMPDIR: scratch, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let errors = '';
  child.stderr.on('data', (data) => {
    errors += data;
  });
  return { child, ended: once(child, 'close'), errors: () => errors };
}

/** Runs until `wait` resolves. It is told how to wait for something to be true of the run. */
async function liveAndDie(
  out: string,
  wait: (until: (test: (errors: string) => unknown) => Promise<void>) => Promise<void>,
  env?: object,
) {
  const { child, ended, errors } = start('rl.json', out, env);
  await wait(async (test) => {
    while (child.exitCode === null && child.signalCode === null && !(await test(errors()))) await sleep(50);
  });
  child.kill('SIGKILL');
  const [, signal] = await ended;
  if (signal !== 'SIGKILL') throw new Error(`the run ended by itself:\n${errors()}`);
}

/** Runs until every group now in the pool has been trained, and a checkpoint says so. */
async function drain(out: string, env?: object): Promise<void> {
  const taken = (await readPool(out))?.taken ?? 1;
  const isDrained = (pool?: SavedPool) =>
    pool && pool.taken > taken && pool.groups.every(({ taskIndex }) => taskIndex >= taken);
  await liveAndDie(out, (until) => until(async () => isDrained(await readPool(out))), env);
}

const TAMPERING: Record<Fault, (pool: SavedPool) => void> = {
  lost(pool) {
    for (const { attempts } of pool.groups) attempts.fill({ status: 'new' });
  },
  'trained twice'(pool) {
    pool.groups.unshift({ taskIndex: 0, attempts: at(pool.groups, 0).attempts.map(() => ({ status: 'new' })) });
  },
  'effect twice': () => undefined,
};

async function isFound(fault: Fault, run: string, seen: readonly SavedPool[]): Promise<boolean> {
  const copy = join(scratch, fault.replace(' ', '-'));
  await cp(run, copy, { recursive: true });
  const state = await readState(copy);
  TAMPERING[fault](state.stages[STAGE]?.source?.pool ?? { taken: 0, groups: [] });
  await writeFile(join(copy, 'state.json'), JSON.stringify(state));
  await drain(copy, fault === 'effect twice' ? { MARKS_FAULT: 'replay' } : {});
  return (await audit(copy, seen)).faults[fault].length > 0;
}

try {
  await writeMarksProject(scratch, flags.sandbox);
  const coldStart = start('sft.json', 'cold');
  if ((await coldStart.ended)[0] !== 0) throw new Error(`the cold start failed:\n${coldStart.errors()}`);

  const run = join(scratch, 'run');
  const random = createRandom(Number(flags.seed));
  const seen: SavedPool[] = [];
  let startMs = 0;
  await drain(run);
  for (let kill = 1; kill <= Number(flags.kills); kill++) {
    const [isEarly, moment, born] = [random() < EARLY_SHARE && startMs > 0, random(), performance.now()];
    await liveAndDie(run, async (until) => {
      if (isEarly) return sleep(moment * startMs);
      await until((errors) => errors.includes('Resuming'));
      startMs = performance.now() - born;
      // Every such life leaves a new checkpoint, and ends within as long again as that took, however fast the machine.
      const taken = (await readPool(run))?.taken;
      await until(async () => (await readPool(run))?.taken !== taken);
      await sleep(moment * (performance.now() - born - startMs));
    });
    const pool = await readPool(run);
    if (!pool) throw new Error(`after kill ${kill} the run has no checkpoint`);
    seen.push(pool);
    console.error(`kill ${kill}: ${pool.taken} groups begun`);
  }

  const controls: Partial<Record<Fault, boolean>> = {};
  for (const fault of Object.keys(TAMPERING) as Fault[]) controls[fault] = await isFound(fault, run, seen);
  await drain(run);
  const result = await audit(run, seen);
  const checkpoints = new Set(seen.map(({ taken }) => taken)).size;
  console.log(
    JSON.stringify({ kills: seen.length, checkpoints, ...result, faultsFoundWhenCommitted: controls }, null, 1),
  );
  const isSound = Object.values(result.faults).flat().length === 0 && result.logprobGap === 0;
  process.exitCode = Number(!(isSound && Object.values(controls).every(Boolean)));
} finally {
  await rm(scratch, { recursive: true, force: true });
}
