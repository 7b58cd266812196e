import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSandbox } from '../index.ts';
import { open, textOf } from '../testing/fixtures.ts';

// The build puts these libraries inside the worker.
test.for([
  ["echo 'a: [1, 2]' | yq -o json -c .a", '[1,2]\n'],
  ["printf '<a><b>1</b></a>' | yq -p xml -o json -c .a", '{"b":"1"}\n'],
  ["printf 'a = 1' | yq -p toml .a", '1\n'],
  ["printf 'a,b\\n1,2\\n' | xan select b", 'b\n2\n'],
  ['echo 1 > a; echo 2 > b; diff a b', '1c1\n< 1\n---\n> 2\n'],
  ['echo hi | gzip > z; file z', 'z: gzip compressed data\n'],
  ["echo '<h1>Hi</h1>' | html-to-markdown", '# Hi\n'],
  ['touch a; tar -cjf t a && tar -tjf t', 'a\n'],
])('%s finds the library that it needs', async ([command, stdout]) => {
  expect(await (await open({ kind: 'virtual' })).exec(command)).toMatchObject({ stdout, stderr: '' });
});

test('forks and snapshots behave as full copies would', async () => {
  const step = fc.record({
    action: fc.constantFrom('write', 'write', 'append', 'remove', 'fork', 'restore'),
    index: fc.nat(),
    path: fc.constantFrom('x', 'a/x', 'a/y', 'a/b/x'),
    text: fc.stringMatching(/^[a-z]{1,4}$/),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 12 }), async (steps) => {
    const worlds = [{ sandbox: await createSandbox(), model: new Map() }];
    for (const { action, index, path, text } of steps) {
      const { sandbox, model } = worlds[index % worlds.length];
      if (action === 'write') {
        await sandbox.writeFile(path, text);
        model.set(path, text);
      } else if (action === 'append') {
        await sandbox.exec(`mkdir -p a/b; printf ${text} >> ${path}`);
        model.set(path, (model.get(path) ?? '') + text);
      } else if (action === 'remove') {
        await sandbox.exec('rm -rf a/b');
        model.delete('a/b/x');
      } else {
        const copy = action === 'fork' ? sandbox.fork() : createSandbox({ snapshot: await sandbox.snapshot() });
        worlds.push({ sandbox: await copy, model: new Map(model) });
      }
    }
    for (const { sandbox, model } of worlds) {
      const files = (await sandbox.listFiles()).map(async (path) => [path, await textOf(sandbox, path)]);
      expect(new Map(await Promise.all(files))).toEqual(model);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a command that cannot be interrupted loses its thread, and the sandbox goes on', async () => {
  const sandbox = await open();
  expect((await sandbox.exec("awk 'BEGIN { while (1); }'", { timeoutMs: 100 })).timedOut).toBe(true);
  expect((await sandbox.exec('timeout 0.05 node -e "for (;;);"; echo $?')).stdout).toBe('124\n');
});

test('options and snapshots are checked', async () => {
  await expect(createSandbox({ kind: 'docker' })).rejects.toThrow(/kind: .*"bubblewrap"/);
  await expect(createSandbox({ limits: { timeout: 1 } })).rejects.toThrow(/limits: .*"timeout"/);
  const restore = (...entries) =>
    createSandbox({
      snapshot: {
        formatVersion: 1,
        kind: 'files',
        tmp: [],
        entries: entries.map((entry) => ({ mode: 0, mtimeMs: 0, ...entry })),
      },
    });
  const file = (path, data = '') => ({ type: 'file', path, data });
  await expect(restore(file('../x'))).rejects.toThrow(/not a path in the workspace/);
  await expect(restore({ type: 'link', path: 'a', target: '/tmp' }, file('a/x'))).rejects.toThrow(/not in a folder/);
  await expect(restore(file('x'), file('x'))).rejects.toThrow(/comes twice/);
  await expect(restore(file('x', '!!!!'))).rejects.toThrow(/not base64/);
});

test.for([
  ['commonjs', "Promise.resolve(require('@temperkit/sandbox'))"],
  ['module', "import('@temperkit/sandbox')"],
])('the %s build runs a command, and an open sandbox lets the process exit', async ([type, load]) => {
  const script = `${load}.then(async (m) => console.log((await (await m.createSandbox()).exec('node -p 6*7')).stdout))`;
  const options = { cwd: new URL('../..', import.meta.url), timeout: 25_000 };
  const { stdout } = await promisify(execFile)(process.execPath, [`--input-type=${type}`, '-e', script], options);
  expect(stdout).toBe('42\n\n');
});
