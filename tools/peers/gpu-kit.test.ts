/** The GPU kit, built and run in an empty folder with no network. It needs bubblewrap, nvcc, and Python for PyTorch. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { pythonWith, TRANSFORMERS } from '../peers.ts';
import { ROOT, run } from '../release/workspace.ts';

const scratch = mkdtempSync(join(tmpdir(), 'temperkit-kit-test-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** The checkout and this machine's Node are out of its sight, but for the folders that are `kept`. */
async function buildKit(name: string, flags: string[]) {
  const [kit, folder] = [join(scratch, name), join(scratch, `${name} results`)];
  await run(['npm', 'run', 'gpu:kit', '--', '--out', kit, ...flags]);
  expect(readdirSync(kit).reduce((bytes, file) => bytes + statSync(join(kit, file)).size, 0)).toBeLessThan(60e6);
  mkdirSync(folder);
  const start = (args: string[], { kept = [], ...env } = {}) => {
    const hidden = ['--tmpfs', ROOT, '--ro-bind', '/dev/null', process.execPath];
    const mounts = [...hidden, ...kept.flatMap((path) => ['--ro-bind', path, path])];
    const command = ['--dev-bind', '/', '/', ...mounts, '--unshare-net', join(kit, 'run'), ...args];
    return spawnSync('bwrap', command, { cwd: folder, env: { PATH: '/usr/bin:/bin', ...env }, encoding: 'utf8' });
  };
  return { folder, start };
}

test('without a GPU it says so, exits 2 and leaves nothing', async () => {
  const { folder, start } = await buildKit('real', []);
  const libraries = join(dirname(process.env.CUDACXX ?? '/usr/local/cuda/bin/nvcc'), '../lib');
  for (const kept of [[], [libraries]]) {
    const { status, stderr } = start([], { kept, CUDA_VISIBLE_DEVICES: '' });
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^There is no GPU to test: .*NVIDIA driver.*\n$/)]);
  }
  expect(readdirSync(folder)).toEqual([]);
});

test('on the emulation every step passes, and one file has the results', async () => {
  const { folder, start } = await buildKit('emulated', ['--emulated']);
  const python = dirname(pythonWith(TRANSFORMERS));
  const { status, stderr } = start([], { kept: [dirname(python)], PATH: `${python}:/usr/bin:/bin` });
  expect(status, stderr).toBe(0);
  expect(readdirSync(folder)).toEqual(['gpu-report.json']);
  const report = () => JSON.parse(readFileSync(join(folder, 'gpu-report.json'), 'utf8'));
  const { ok, steps, targets } = report();
  expect(ok).toBe(true);
  expect(Object.entries(steps).map(([name, { status }]) => `${name} ${status}`)).toEqual(
    ['kernels', 'families', 'smoke', 'speed', 'timings', 'pytorch'].map((name) => `${name} passed`),
  );
  expect(steps.kernels.results.length).toBeGreaterThan(400);
  expect(steps.smoke.results).toMatchObject([{ maxLogprobGap: 0 }]);
  for (const { measured } of Object.values(targets)) expect(measured).toBeGreaterThan(0);

  expect(start(['--only', 'pytorch']).status).toBe(0);
  expect(report().steps.pytorch.status).toBe('skipped');
  expect(start(['--only', 'kernels'], { TEMPERKIT_EMULATED_MB: '1' }).status).toBe(1);
  expect(report()).toMatchObject({
    ok: false,
    steps: { kernels: { status: 'failed', log: expect.stringContaining('out of GPU memory') } },
  });
  expect(start(['--only', 'kernel5']).status).toBe(2);
});
