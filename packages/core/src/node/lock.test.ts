import { existsSync } from 'node:fs';
import { mkdtemp, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { lockFolder, waitForLock } from './lock.ts';

const scratch = await mkdtemp(join(tmpdir(), 'temperkit-lock-'));
afterAll(() => rm(scratch, { recursive: true }));
const newFolder = () => mkdtemp(join(scratch, 'lock-'));

it('refuses a second holder until the first lets go', async () => {
  const folder = await newFolder();
  const release = await lockFolder(folder);
  await expect(lockFolder(folder)).rejects.toThrow(`in use by another run (process ${process.pid})`);
  await release();
  await (await lockFolder(folder))();
  expect(await readdir(folder)).toEqual([]);
});

it('never has two holders, however they race', async () => {
  for (let round = 0; round < 20; round++) {
    const folder = await newFolder();
    const results = await Promise.allSettled([1, 2, 3].map(() => lockFolder(folder)));
    const holders = results.filter((result) => result.status === 'fulfilled');
    expect(holders.length).toBeLessThanOrEqual(1);
    await holders[0]?.value();
  }
});

it('lets those who wait in one at a time', async () => {
  const folder = await newFolder();
  const takeTurn = async (): Promise<void> => {
    const release = await waitForLock(folder);
    await expect(lockFolder(folder)).rejects.toThrow('in use');
    await release();
  };
  await Promise.all([takeTurn(), takeTurn(), takeTurn()]);
  expect(await readdir(folder)).toEqual([]);
});

it.skipIf(!existsSync('/proc/self/stat'))('ignores a lock whose process id has been reused', async () => {
  const folder = await newFolder();
  const release = await lockFolder(folder);
  const [name = ''] = await readdir(folder);
  await release();
  await writeFile(join(folder, name.replace(/-\d+(-\w+)$/, '-1$1')), '');
  await (await lockFolder(folder))();
  expect(await readdir(folder)).toEqual([]);
});

it("respects another host's lock only while it is being touched", async () => {
  const folder = await newFolder();
  const file = join(folder, '.lock-elsewhere-1-1-a');
  await writeFile(file, '');
  await expect(lockFolder(folder)).rejects.toThrow(/on another host/);
  await utimes(file, 0, 0);
  await (await lockFolder(folder))();
  expect(await readdir(folder)).toEqual([]);
});
