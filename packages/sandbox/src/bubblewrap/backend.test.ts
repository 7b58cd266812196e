import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { lacksBubblewrap, markedSeconds, open, sleepers, textOf } from '../testing/fixtures.ts';

const MIB = 2 ** 20;
const start = (limits = {}) => open({ kind: 'bubblewrap', limits });

function hostFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'temperkit-host-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

describe.skipIf(await lacksBubblewrap())('bubblewrap', () => {
  test('has no privileges, no network but its own loopback, and nowhere else to write', async () => {
    const sandbox = await start();
    const run = async (command) => (await sandbox.exec(command)).stdout;
    expect(await run('cat /proc/self/status')).toMatch(/^Uid:\t[1-9].*CapEff:\t0+\nCapBnd:\t0+\n.*NoNewPrivs:\t1/ms);
    expect(await run('cat /proc/net/route /proc/net/if_inet6 | grep -v -e Iface -e "lo$"')).toBe('');
    expect(await run('for d in / /usr /dev /run /tmp; do touch $d/x && echo $d; done')).toBe('/tmp\n');
    expect(await run('ls /etc /home /root /var')).not.toMatch(/passwd|home|root|var/);
  });

  test("a link to the host's files leads no operation there, and a pipe blocks none", async () => {
    const folder = hostFolder();
    writeFileSync(join(folder, 'private'), 'private text');
    const sandbox = await start();
    await sandbox.exec(
      `ln -s ${folder} host; mkfifo pipe; touch $'\\xff'; mkdir locked; echo x > locked/x; chmod 0 locked/x locked`,
    );
    for (const path of ['host/private', 'pipe']) await expect(sandbox.readFile(path)).rejects.toSatisfy(InputError.is);
    for (const path of ['host/new', 'pipe']) await expect(sandbox.writeFile(path, '')).rejects.toSatisfy(InputError.is);
    const snapshot = await sandbox.snapshot();
    expect(snapshot.entries.map(({ path, type }) => `${type} ${path}`)).toEqual([
      'link host',
      'directory locked',
      'file locked/x',
    ]);
    expect(await textOf(await open({ snapshot }), 'locked/x')).toBe('x\n');
    await sandbox.close();
    expect(readdirSync(folder)).toEqual(['private']);
  });

  test('limits the sum of memory over processes', async () => {
    const sandbox = await start({ memoryBytes: 32 * MIB });
    const result = await sandbox.exec(
      'for i in 1 2 3 4 5 6; do head -c 8M /dev/zero | tail -c 8M | sleep 60 & done; wait',
    );
    expect(result).toMatchObject({ exitCode: null, timedOut: false, stderr: expect.stringMatching(/memory limit/) });
  });

  test('limits the sum of files, and takes back the newest', async () => {
    const sandbox = await start({ diskBytes: MIB });
    await sandbox.exec('echo old > old');
    const result = await sandbox.exec('for i in 1 2 3 4; do head -c 400K /dev/zero > $i; done; sleep 60');
    expect(result).toMatchObject({ exitCode: null, timedOut: false, stderr: expect.stringMatching(/disk limit/) });
    expect(await sandbox.listFiles()).toEqual(['1', '2', 'old']);
  });

  test('a host process that is killed leaves no process behind', async () => {
    const seconds = markedSeconds(60);
    const script = `require('@temperkit/sandbox').createSandbox({ kind: 'bubblewrap' }).then((s) => s.exec('sleep ${seconds}'))`;
    const folder = hostFolder();
    chmodSync(folder, 0o755);
    const host = spawn(process.execPath, ['-e', script], {
      cwd: new URL('../..', import.meta.url),
      env: { TMPDIR: folder },
    });
    await vi.waitUntil(() => sleepers(seconds).length > 0, { timeout: 20_000 }).finally(() => host.kill('SIGKILL'));
    await once(host, 'exit');
    await vi.waitUntil(() => sleepers(seconds).length === 0, { timeout: 5000 });
  });
});
