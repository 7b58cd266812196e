// The first run on a GPU: every kernel against the CPU's, with its speed, and then a tiny K3 model. `npm run gpu`
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const CHECK = 'native/build/cuda/temperkit-cuda-check';
if (!existsSync(CHECK)) {
  console.error('The CUDA device is not built. Put nvcc on the PATH, or name it in CUDACXX.');
  process.exit(1);
}
const env = { ...process.env, TEMPERKIT_TEST_ON: 'cuda' };
const tests = ['node_modules/vitest/vitest.mjs', 'run', 'engine/src/elsewhere', 'cli/src/devices'];
for (const [program, args] of [
  [CHECK, process.argv.slice(2)],
  [process.execPath, tests],
]) {
  if (spawnSync(program, args, { env, stdio: 'inherit' }).status !== 0) process.exit(1);
}
