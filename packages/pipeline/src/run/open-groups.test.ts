/** Whatever a checkpoint's pool holds, the run resumes from it. */

import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { OutageError } from '@temperkit/core';
import { afterAll, describe, expect, it } from 'vitest';
import { ALL_STEPS, atStep, createFaults } from '../testing/faults.ts';
import { scratchFolder } from '../testing/scratch.ts';
import { createTableRuntime } from '../testing/table-runtime.ts';
import { linesOf } from '../testing/world.ts';

const scratch = scratchFolder(afterAll);
const atStart = ({ type }) => type === 'stage';

/** Stops a run at the first event that passes `isLast`, while the first attempt of its first group is still opening. */
async function stopEarly({ runInto }, set, isLast, options) {
  const controller = new AbortController();
  const { signal } = controller;
  const onEvent = (event) => isLast(event) && controller.abort(new Error('SIGTERM'));
  const slow = () => sleep(60_000, null, { signal });
  const { error } = await runInto('open', slow, atStart, set, { ...options, onEvent, signal });
  expect(error.message).toBe('SIGTERM');
}

/** `edit` changes the attempts of each saved group. Gives the resume's warnings. */
async function expectResume(first, edit, second) {
  const faults = await createFaults(scratch);
  const set = faults.withWorlds('rollouts.lambda=0.5', 'rollouts.maxRounds=4');
  await stopEarly(faults, set, atStep(2), first);
  const file = join(faults.out, 'state.json');
  const state = JSON.parse(await readFile(file, 'utf8'));
  const { groups } = state.stages['rl-zoo'].source.pool;
  expect(groups[0].taskIndex).toBe(0);
  for (const group of groups) group.attempts = edit(group.attempts);
  await writeFile(file, JSON.stringify(state));

  const { error, steps, warnings } = await faults.run(set, second);
  expect([error, steps]).toEqual([undefined, ALL_STEPS.slice(2)]);
  const trained = await linesOf(join(faults.out, 'trajectories/rl-zoo.jsonl'));
  expect(trained.map(({ attempts }) => attempts.length)).toEqual(trained.map(() => 2));
  const indices = trained.map(({ index }) => index);
  expect([new Set(indices).size, indices.includes(0)]).toEqual([indices.length, true]);
  return warnings;
}

it.each([true, false])('resumes where workers were added or removed (on workers first: %s)', async (onWorkers) => {
  await expectResume({ onWorkers }, (attempts) => attempts, { onWorkers: !onWorkers });
});

describe('format 1 resumes with', () => {
  const failed = { status: 'failed', error: 'ECONNRESET' };
  it.each([
    ['a failed attempt', (attempts) => attempts.with(1, failed)],
    ['attempts lost to an outage', (attempts) => attempts.map(() => ({ status: 'done', result: { outage: 'down' } }))],
    ["a worker's failed group", () => [failed], { onWorkers: true }],
    ["a worker's stopped group", () => [{ status: 'paused', state: null }]],
    ["a worker's finished group", () => [{ status: 'done', result: { attempts: [], outages: ['down'] } }]],
  ])('%s', async (_, edit, options = {}) => void (await expectResume({}, edit, options)));
});

it('begins an attempt again if its saved state cannot be taken up', async () => {
  const expired = (attempts) => attempts.map(() => ({ status: 'paused', state: { agent: { formatVersion: 0 } } }));
  expect(await expectResume({}, expired, {})).toContainEqual(expect.stringContaining('begins again'));
});

it('stores no failure of a group that outlasts its round', async () => {
  const { hooks, run, withWorlds } = await createFaults(scratch);
  const set = withWorlds('rollouts.lambda=0.75', 'rollouts.maxRounds=2');
  const faults = [];
  const onEvent = (event) => {
    if (atStep(1)(event))
      faults.push(
        () => Promise.reject(new Error('ECONNRESET')),
        () => sleep(300),
      );
  };
  hooks.open = (_, { snapshot }) => (snapshot === undefined ? faults.shift()?.() : undefined);
  const failed = await run(set, { onEvent });
  expect(failed.error.message).toMatch(/An attempt failed on task \w+ of domains.zoo: ECONNRESET/);
  const resumed = await run(set);
  expect([resumed.error, [...failed.steps, ...resumed.steps]]).toEqual([undefined, ALL_STEPS]);
});

it('resumes once an outage is over, however many groups it took before the last checkpoint', async () => {
  const { hooks, run, withWorlds } = await createFaults(scratch);
  const onEvent = (event) => {
    if (atStep(1)(event)) hooks.grade = () => Promise.reject(new OutageError('down'));
  };
  expect((await run(withWorlds('rl.steps=9'), { onEvent })).error.message).toContain('14 of the last 16 groups');
  hooks.grade = undefined;
  expect(await run(withWorlds('rl.steps=9'))).toMatchObject({ error: undefined, steps: ['rl-zoo 8', 'rl-zoo 9'] });
});

it('saves the finished steps when the backward pass fails', async () => {
  const { run, withWorlds } = await createFaults(scratch);
  let calls = 0;
  const onRows = () => {
    if (++calls === 3) throw new Error('out of memory');
  };
  const { error, steps } = await run(withWorlds(), { runtime: createTableRuntime({ onRows }) });
  expect([error.message, [...steps, ...(await run(withWorlds())).steps]]).toEqual(['out of memory', ALL_STEPS]);
});

it('keeps large worlds in files, gives them to the grader after a resume, and leaves none behind', async () => {
  const faults = await createFaults(scratch);
  const { out, hooks, run, withWorlds } = faults;
  const log = 'y'.repeat(2 ** 20);
  const seen = [];
  hooks.snapshot = () => ({ log });
  hooks.grade = (_, attempts) => void seen.push(...attempts.map(({ world }) => world.log === log));
  const set = withWorlds('rollouts.groupSize=3', 'rollouts.lambda=0.8', 'rollouts.maxRounds=3');
  await stopEarly(faults, set, atStep(1));
  expect((await stat(join(out, 'state.json'))).size).toBeLessThan(1e5);
  expect((await readdir(join(out, 'checkpoints'))).filter((name) => name.startsWith('attempt'))).toHaveLength(2);
  expect((await run(set)).error).toBeUndefined();
  const [group] = (await linesOf(join(out, 'trajectories/rl-zoo.jsonl'))).filter(({ index }) => index === 0);
  const versions = group.attempts.map(({ trajectory }) => trajectory.spans[0].versions[0]);
  expect([versions, new Set(seen)]).toEqual([[1, 0, 0], new Set([true])]);
  expect(await readdir(join(out, 'checkpoints'))).toEqual(['rl-zoo-5-weights']);
});

it('goes on without an attempt whose world cannot be stored', async () => {
  const { runInto, withWorlds } = await createFaults(scratch);
  const { error, warnings } = await runInto('snapshot', () => ({ big: 1n, run() {} }), atStep(1), withWorlds());
  expect(error).toBeUndefined();
  expect(warnings).toContainEqual(expect.stringContaining('could not be stored'));
});
