import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, cp, mkdir, mkdtemp, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const tools = fileURLToPath(new URL('..', import.meta.url));

/** A checkout whose npx and turbo only log their calls and leave the files that the real ones would. */
async function createCheckout({ programs = ['c++', 'make', 'cmake'] } = {}) {
  const root = await mkdtemp(join(tmpdir(), 'temperkit-setup-'));
  onTestFinished(() => rm(root, { recursive: true }));
  const write = async (path: string, text = '') => {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  };
  const install = async (name: string, script = '') => {
    await write(`bin/${name}`, `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`);
    await chmod(join(root, 'bin', name), 0o755);
  };
  for (const name of ['setup', 'setup.mjs'])
    await cp(join(tools, name), join(root, 'tools', name), { recursive: true });
  for (const folder of ['.', 'tools', 'examples', 'native', 'packages/a', 'apps/b']) {
    await write(`${folder}/package.json`, '{"packageManager":"pnpm@10.0.0"}');
  }
  for (const file of [
    'pnpm-lock.yaml',
    'pnpm-workspace.yaml',
    '.pnpmfile.cjs',
    'turbo.json',
    'tsconfig.json',
    'tsconfig.build.json',
    'tools/tsup.ts',
    'calls',
  ]) {
    await write(file);
  }
  await install('npx', 'echo noise; echo install >> calls; mkdir -p node_modules; touch node_modules/.modules.yaml');
  await install('turbo', 'echo $2 >> calls; [ ! -e broken ] && mkdir -p packages/a/dist && touch packages/a/dist/a.js');
  for (const name of [...programs, 'dnf']) await install(name);

  const setup = (env: Record<string, string> = {}) =>
    new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
      const options = { env: { ...env, PATH: join(root, 'bin') } };
      execFile(process.execPath, [join(root, 'tools/setup.mjs')], options, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  const takeCalls = async () => {
    const calls = (await readFile(join(root, 'calls'), 'utf8')).split('\n').filter(Boolean);
    await write('calls');
    return calls;
  };
  return { root, write, setup, takeCalls };
}

test('simultaneous set-ups do each step once, and keep standard output clean', async () => {
  const { setup, takeCalls } = await createCheckout();
  for (const result of await Promise.all([setup(), setup(), setup()])) {
    expect(result).toMatchObject({ code: 0, stdout: '' });
  }
  expect(await takeCalls()).toEqual(['install', 'build', 'build:addon']);
});

test('only a step whose inputs changed or whose outputs are gone runs again', async () => {
  const { root, write, setup, takeCalls } = await createCheckout();
  await setup();
  await takeCalls();
  const after = async (change: Promise<void>) => {
    await change;
    await setup();
    return takeCalls();
  };
  expect(await after(utimes(join(root, 'pnpm-lock.yaml'), 1, 1))).toEqual([]);
  expect(await after(write('packages/a/src/a.test.ts'))).toEqual([]);
  expect(await after(write('packages/a/src/a.ts'))).toEqual(['build']);
  expect(await after(write('native/cpp/a.cpp'))).toEqual(['build:addon']);
  expect(await after(rm(join(root, 'packages/a/dist'), { recursive: true }))).toEqual(['build']);
  expect(await after(rm(join(root, 'node_modules'), { recursive: true }))).toEqual(['install']);
});

test('other compiler settings configure the addon afresh, and a changed source does not', async () => {
  const { root, write, setup } = await createCheckout();
  const cache = 'native/build/CMakeCache.txt';
  const keepsCache = async (env: Record<string, string>) => {
    await write(cache);
    await setup(env);
    return existsSync(join(root, cache));
  };
  await setup();
  await write('native/cpp/a.cpp');
  expect(await keepsCache({})).toBe(true);
  expect(await keepsCache({ TEMPERKIT_WERROR: '1' })).toBe(false);
  expect(await keepsCache({ TEMPERKIT_WERROR: '1', CXXFLAGS: '-g' })).toBe(false);
});

test('another version of Node installs again', async () => {
  const { root, write, setup, takeCalls } = await createCheckout();
  await setup();
  await takeCalls();
  await write('other.cjs', "Object.defineProperty(process, 'version', { value: 'v99.0.0' });");
  await setup({ NODE_OPTIONS: `--require "${join(root, 'other.cjs')}"` });
  expect(await takeCalls()).toEqual(['install']);
});

test('a failed step is tried again', async () => {
  const { root, write, setup, takeCalls } = await createCheckout();
  await write('broken');
  expect((await setup()).code).toBe(1);
  await rm(join(root, 'broken'));
  expect((await setup()).code).toBe(0);
  expect(await takeCalls()).toEqual(['install', 'build', 'build', 'build:addon']);
});

test('missing tools are named, with the command that installs them, and the rest goes on without the addon', async () => {
  const { setup, takeCalls } = await createCheckout({ programs: ['make'] });
  const { code, stderr } = await setup();
  expect(code).toBe(0);
  expect(stderr).toContain('WebAssembly');
  expect(stderr).toContain('needs a C++ compiler and cmake');
  expect(stderr).toContain(process.platform === 'darwin' ? 'brew install cmake' : 'dnf install');
  expect(await takeCalls()).toEqual(['install', 'build']);
  expect((await setup({ TEMPERKIT_WERROR: '1' })).code).toBe(1);
});

test('the CUDA device is built where there is nvcc', async () => {
  const { setup, takeCalls } = await createCheckout({ programs: ['c++', 'make', 'cmake', 'nvcc'] });
  await setup();
  expect(await takeCalls()).toEqual(['install', 'build', 'build:addon', 'build:cuda']);
});
