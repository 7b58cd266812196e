// Checks every CUDA kernel against the CPU's, and then runs the engine's tests on the device: `npm run gpu` on a GPU,
// and `npm run test:cuda`, which passes --emulated, on the host emulation. Other arguments go to the check.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

const emulated = process.argv.includes('--emulated');
const given = process.argv.slice(2).filter((argument) => argument !== '--emulated');
const build = resolve('native/build', emulated ? 'emulated' : 'cuda');
if (!emulated && !existsSync(`${build}/temperkit-cuda-check`)) {
  console.error('The CUDA device is not built. Put nvcc on the PATH, or name it in CUDACXX.');
  process.exit(1);
}
const env = { ...process.env, TEMPERKIT_TEST_ON: 'cuda', TEMPERKIT_CUDA_ADDON: `${build}/Release/temperkit-cuda.node` };
for (const [program, ...args] of [
  ...(emulated ? [['npm', 'run', '--silent', '--prefix', 'native', 'build:emulated']] : []),
  [`${build}/temperkit-cuda-check`, ...(emulated ? ['--no-timing'] : []), ...given],
  [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', 'engine/src/cuda', 'cli/src/devices'],
]) {
  if (spawnSync(program, args, { env, stdio: 'inherit' }).status !== 0) process.exit(1);
}
