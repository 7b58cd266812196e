import { setTimeout } from 'node:timers/promises';
import { InputError, OutageError } from '@temperkit/core';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { createSandbox } from './index.ts';
import { closedAfterTest, lacksBubblewrap, markedSeconds, open, sleepers, textOf } from './testing/fixtures.ts';
import { STAND_IN_KEY, startStandIn } from './testing/stand-in.ts';

const MIB = 2 ** 20;
const skipReal = await lacksBubblewrap();
const standIn = await startStandIn();
vi.stubEnv('E2B_API_KEY', STAND_IN_KEY);
vi.stubEnv('HOST_SECRET', 'not for agents');
afterAll(() => standIn.close());
afterAll(() => void vi.unstubAllEnvs());

const mistake = (pattern) => (error) => InputError.is(error) && pattern.test(error.message);

describe.for(['virtual', 'bubblewrap', 'e2b'])('%s', (kind) => {
  const start = (options = {}) => open({ kind, e2b: standIn.e2b, ...options });
  const it = test.skipIf(kind !== 'virtual' && skipReal);
  const itWithProcesses = test.skipIf(kind === 'virtual' || skipReal);

  it('runs a command in the workspace, with its input, both streams and its exit code', async () => {
    const sandbox = await start();
    expect(await sandbox.exec('pwd; tr a-z A-Z; echo oops >/dev/stderr; exit 3', { stdin: 'abc 世界\n' })).toEqual({
      stdout: '/workspace\nABC 世界\n',
      stderr: 'oops\n',
      exitCode: 3,
      timedOut: false,
      truncated: false,
    });
    const { stdout } = await sandbox.exec(
      "env; cat <<'END'\n  $kept\nEND\nnot-a-command; echo $?; [ -e /etc/passwd ]; echo $?",
    );
    expect(stdout).toMatch(/\n {2}\$kept\n127\n1\n$/);
    expect(stdout).not.toMatch(/HOST_SECRET|E2B_API_KEY/);
  });

  it('shares files between the caller, the shell and node', async () => {
    const bytes = Uint8Array.from({ length: 256 }, (_, i) => i);
    const odd = "a b/it's $(x) 世界.bin";
    const main = `const fs = require('fs'); fs.writeFileSync('sum', String(fs.readFileSync('copy').reduce((a, b) => a + b)))`;
    const sandbox = await start({ files: { [odd]: bytes, '/workspace/empty': '', 'main.js': main } });
    expect((await sandbox.exec('cat a*/*.bin > copy && node main.js')).exitCode).toBe(0);
    expect(await sandbox.readFile('copy')).toEqual(bytes);
    expect([await textOf(sandbox, 'sum'), await textOf(sandbox, 'empty')]).toEqual(['32640', '']);
    expect(await sandbox.listFiles()).toEqual([odd, 'copy', 'empty', 'main.js', 'sum']);
    expect(await sandbox.listFiles('./a b/')).toEqual([odd]);
  });

  it('blames the caller for bad paths and arguments', async () => {
    const sandbox = await start({ files: { 'a/b': 'x' } });
    for (const path of ['../x', '/etc/passwd', 'a/../../x', '/workspace2/x']) {
      await expect(sandbox.readFile(path)).rejects.toSatisfy(mistake(/outside the workspace/));
      await expect(sandbox.writeFile(path, '')).rejects.toSatisfy(mistake(/outside the workspace/));
      await expect(sandbox.listFiles(path)).rejects.toSatisfy(mistake(/outside the workspace/));
    }
    await expect(sandbox.readFile('none')).rejects.toSatisfy(mistake(/^none: no such file/));
    await expect(sandbox.readFile('a')).rejects.toSatisfy(mistake(/is a directory/));
    await expect(sandbox.writeFile('.', '')).rejects.toSatisfy(mistake(/is a directory/));
    await expect(sandbox.writeFile('a/b/c', '')).rejects.toSatisfy(mistake(/not a directory/));
    await expect(sandbox.listFiles('a/b')).rejects.toSatisfy(mistake(/not a directory/));
    await expect(sandbox.writeFile('x'.repeat(300), '')).rejects.toSatisfy(mistake(/too long/));
    await expect(sandbox.exec('a\0b')).rejects.toSatisfy(mistake(/NUL/));
    await expect(sandbox.exec('true', { timeoutMs: Number.NaN })).rejects.toSatisfy(mistake(/timeoutMs/));
  });

  it('follows links within the workspace only', async () => {
    const sandbox = await start({ files: { 'a/b': 'inside' } });
    await sandbox.exec(
      'echo out > /tmp/x; ln -s /workspace/a in; ln -s /tmp out; ln -s ../tmp/new up; ln -s loop loop',
    );
    expect(await textOf(sandbox, 'in/b')).toBe('inside');
    await expect(sandbox.readFile('out/x')).rejects.toSatisfy(mistake(/through a link/));
    await expect(sandbox.writeFile('up', '')).rejects.toSatisfy(mistake(/through a link/));
    await expect(sandbox.listFiles('out')).rejects.toSatisfy(mistake(/through a link/));
    await expect(sandbox.readFile('loop')).rejects.toSatisfy(mistake(/symbolic links/));
    expect(await sandbox.listFiles()).toEqual(['a/b']);
  });

  it('ends endless loops, keeps what they wrote, and goes on', async () => {
    const sandbox = await start();
    for (const command of ['while true; do :; done', 'node -e "for (;;);"']) {
      expect(await sandbox.exec(command, { timeoutMs: 100 })).toMatchObject({ timedOut: true, exitCode: null });
    }
    await sandbox.exec('echo kept > early; sleep 60', { timeoutMs: 300 });
    expect((await sandbox.exec('cat early')).stdout).toBe('kept\n');
  });

  it('ends a flood of output, between characters', async () => {
    const sandbox = await start({ limits: { outputBytes: 1001 } });
    expect(await sandbox.exec('yes 世')).toMatchObject({
      stdout: '世\n'.repeat(250),
      truncated: true,
      timedOut: false,
    });
    const flood = await sandbox.exec(
      `node -e "const x = Buffer.alloc(50000, 'x'); for (;;) require('fs').writeSync(2, x)"`,
    );
    expect(flood).toMatchObject({ stderr: 'x'.repeat(1001), truncated: true, timedOut: false, exitCode: null });
  });

  it('refuses too much memory', async () => {
    const sandbox = await start({ limits: { memoryBytes: 192 * MIB } });
    const take = (mib) => sandbox.exec(`node -p "new Uint8Array(${mib * MIB}).fill(1).length"`);
    expect(await take(256)).toMatchObject({
      stdout: '',
      timedOut: false,
      stderr: expect.stringMatching(/memory|allocation/),
    });
    expect(await take(4)).toMatchObject({ stdout: `${4 * MIB}\n`, exitCode: 0 });
  });

  it('refuses a file larger than the disk limit', async () => {
    const sandbox = await start({ limits: { diskBytes: 64 * 1024 } });
    await expect(sandbox.writeFile('big', new Uint8Array(70_000))).rejects.toSatisfy(mistake(/disk is full/));
    expect((await sandbox.exec('seq 30000 > big')).exitCode).not.toBe(0);
    expect((await sandbox.exec('rm -f big; echo small > small')).exitCode).toBe(0);
  });

  it('stops at an abort or a close', async () => {
    const sandbox = await start();
    const reason = new Error('enough');
    await expect(sandbox.exec('touch no', { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    await expect(sandbox.exec('sleep 60', { signal: AbortSignal.timeout(100) })).rejects.toThrow(/timeout/);
    expect(await sandbox.listFiles()).toEqual([]);
    const running = sandbox.exec('sleep 60');
    await sandbox.close();
    expect(await running).toMatchObject({ exitCode: null, timedOut: false });
    await expect(sandbox.exec('true')).rejects.toThrow(/closed/);
  });

  it('forks and restores, even while paused, into independent copies', async () => {
    const sandbox = await start({ files: { run: 'cat link /tmp/scratch; ls -d hollow', note: 'first\n' } });
    await sandbox.exec('chmod +x run; mkdir hollow; ln -s note link; echo kept > /tmp/scratch');
    await sandbox.pause();
    await expect(sandbox.exec('true')).rejects.toThrow(/paused/);
    const fork = closedAfterTest(await sandbox.fork());
    const restored = await start({ snapshot: JSON.parse(JSON.stringify(await sandbox.snapshot())) });
    await sandbox.resume();
    await sandbox.writeFile('note', 'second\n');
    for (const copy of [fork, restored]) {
      expect((await copy.exec('./run; echo more >> note')).stdout).toBe('first\nkept\nhollow\n');
    }
    expect(await textOf(sandbox, 'note')).toBe('second\n');
    await expect(start({ snapshot: { kind: 'other' } })).rejects.toSatisfy(mistake(/not a snapshot/));
  });

  itWithProcesses('holds 200 sleeps to a cap of 32 processes, and leaves none behind', async () => {
    const sandbox = await start({ limits: { processes: 32 } });
    const seconds = markedSeconds(5);
    const stop = new AbortController();
    const command = `{ for i in $(seq 200); do sleep ${seconds} & done; } 2> errors; wait`;
    const running = sandbox.exec(command, { signal: stop.signal }).catch((error) => error);
    const refused = async () => /fork/.test(await textOf(sandbox, 'errors').catch(() => ''));
    await vi.waitUntil(refused, { timeout: 10_000 });
    await expect
      .poll(() => sleepers(seconds).length, { timeout: 10_000 })
      .toSatisfy((count) => count > 16 && count < 32);
    stop.abort();
    await running;
    await vi.waitUntil(() => sleepers(seconds).length === 0);
  });

  itWithProcesses('leaves no background process, even in a session of its own', async () => {
    const sandbox = await start();
    const seconds = markedSeconds(60);
    const result = await sandbox.exec(`sleep ${seconds} & setsid sleep ${seconds} & sleep 0.05; echo started`);
    expect(result).toMatchObject({ stdout: 'started\n', exitCode: 0, timedOut: false });
    await vi.waitUntil(() => sleepers(seconds).length === 0);
  });
});

// These mostly wait, so they do it together.
vi.setConfig({ maxConcurrency: 6 });
describe('over time', () => {
  const kinds = skipReal ? ['virtual'] : ['virtual', 'bubblewrap', 'e2b'];
  async function start(kind, { onTestFinished }) {
    const sandbox = await createSandbox({ kind, e2b: standIn.e2b });
    onTestFinished(() => sandbox.close());
    return sandbox;
  }

  test.concurrent.for(kinds)('%s: a timeout ends a background job before it can write', async (kind, context) => {
    const sandbox = await start(kind, context);
    const { timedOut } = await sandbox.exec("sh -c '(sleep 2; touch late) & wait'", { timeoutMs: 200 });
    await setTimeout(2000);
    expect([timedOut, await sandbox.listFiles()]).toEqual([true, []]);
  });

  test.concurrent.for(kinds)('%s: a pause holds a running command and its clock', async (kind, context) => {
    const sandbox = await start(kind, context);
    const isReal = kind !== 'virtual';
    const seconds = markedSeconds(60);
    const work = isReal ? `(setsid sleep ${seconds} &); until [ -e go ]; do sleep 0.02; done` : 'sleep 1';
    // Starting the shell must not use up the command's time.
    await sandbox.exec('true');
    let ended = false;
    const running = sandbox.exec(`echo before; ${work}; echo after`, { timeoutMs: 2000 }).finally(() => {
      ended = true;
    });
    if (isReal) await vi.waitUntil(() => sleepers(seconds).length > 0, { timeout: 10_000 });
    else await setTimeout(50);
    await sandbox.pause();
    await setTimeout(2100);
    expect(ended).toBe(false);
    if (kind === 'bubblewrap') expect(sleepers(seconds)).toEqual(['T']);
    await sandbox.resume();
    await sandbox.writeFile('go', '');
    expect(await running).toMatchObject({ stdout: 'before\nafter\n', exitCode: 0, timedOut: false });
  });
});

describe.skipIf(skipReal)('e2b alone', () => {
  const options = { kind: 'e2b', e2b: standIn.e2b };

  test('asks for a machine without internet, and removes it on closing', async () => {
    const sandbox = await createSandbox(options);
    expect(standIn.created.at(-1)).toMatchObject({ allow_internet_access: false, autoPause: false, timeout: 600 });
    expect(standIn.machines.size).toBe(1);
    await sandbox.close();
    expect(standIn.machines.size).toBe(0);
  });

  test('leaves no snapshot on the server, unless it is asked for whole machines', async () => {
    const files = { "it's $(here)/a b\n世界": 'one', empty: '' };
    const restored = async (e2b) => {
      const sandbox = await open({ kind: 'e2b', e2b, files });
      const copy = await open({ ...options, snapshot: await sandbox.snapshot() });
      const paths = await copy.listFiles();
      return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await textOf(copy, path)])));
    };
    expect(await restored(standIn.e2b)).toEqual(files);
    expect([...standIn.images.keys()]).toEqual(['base']);
    expect(await restored({ ...standIn.e2b, snapshot: 'machine' })).toEqual(files);
    expect(standIn.images.size).toBe(2);
  });

  test('a machine that is lost is an outage', async () => {
    const sandbox = await open(options);
    const seconds = markedSeconds(60);
    const running = sandbox.exec(`sleep ${seconds}`);
    await vi.waitUntil(() => sleepers(seconds).length > 0, { timeout: 10_000 });
    standIn.crash();
    await expect(running).rejects.toSatisfy(OutageError.is);
    await expect(sandbox.readFile('a')).rejects.toSatisfy(OutageError.is);
  });

  test("a wrong or missing key is the user's mistake", async () => {
    vi.stubEnv('E2B_API_KEY', 'wrong');
    await expect(createSandbox(options)).rejects.toSatisfy(mistake(/refused E2B_API_KEY/));
    vi.stubEnv('E2B_API_KEY', '');
    await expect(createSandbox(options)).rejects.toSatisfy(mistake(/Set E2B_API_KEY/));
  });
});
