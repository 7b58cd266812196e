// Compiles the addon where no prebuilt one loads. It never fails an install, since the engine can compute on WebAssembly.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';

const here = new URL('.', import.meta.url);
const node = (args, stdio) => spawnSync(process.execPath, args, { cwd: here, stdio }).status === 0;

// In a process of its own, since a binary for another system may crash it.
if (!node(['--eval', 'require("./dist/index.cjs").describeCpu()'], 'ignore')) {
  const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  rmSync(new URL('build', here), { recursive: true, force: true });
  if (!node([cmakeJs, 'compile', '--log-level', 'warn', '--parallel', `${availableParallelism()}`], 'inherit')) {
    console.warn(
      'The addon of @temperkit/native did not compile. Models will compute on WebAssembly, which is far slower.',
    );
  }
}
