import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const pathOf = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const PYTHON = pathOf('.venv/bin/python');
const REQUIREMENTS = pathOf('requirements.txt');

export const TRANSFORMERS = ['torch', 'transformers', 'tokenizers', 'safetensors', 'numpy', 'accelerate'];
export const VISION = [...TRANSFORMERS, 'pillow', 'torchvision'];

const LIST_INSTALLED = `
from importlib.metadata import distributions
for d in distributions(): print(f"{d.name.lower().replace('_', '-')}=={d.version.split('+')[0]}")`;

function run(program: string, args: string[], advice: string, env: NodeJS.ProcessEnv = {}): void {
  const { status } = spawnSync(program, args, { stdio: ['ignore', 2, 2], env: { ...process.env, ...env } });
  if (status !== 0) throw new Error(`\`${program} ${args.join(' ')}\` failed. ${advice}`);
}

/** A Python that has these packages at the versions in requirements.txt. They go into tools/.venv on first use. */
export function pythonWith(packages: readonly string[]): string {
  if (!existsSync(pathOf('.venv/bin/pip'))) {
    const advice = 'The peers need Python 3.11 or later with venv (on Debian: apt-get install python3-venv).';
    run(process.env.PYTHON ?? 'python3', ['-m', 'venv', pathOf('.venv')], advice);
  }
  const installed = spawnSync(PYTHON, ['-c', LIST_INSTALLED], { encoding: 'utf8' }).stdout.split('\n');
  const missing = readFileSync(REQUIREMENTS, 'utf8')
    .split('\n')
    .filter((pin) => packages.some((name) => pin.startsWith(`${name}==`)) && !installed.includes(pin));
  if (missing.length > 0) {
    console.error(`Installing ${missing.join(', ')} into tools/.venv. This happens once, and can take ten minutes.`);
    // A published or cached wheel of llama.cpp was compiled for some other CPU, and would be no fair peer.
    const fromSource = ['--no-binary', 'llama-cpp-python', '--no-cache-dir'];
    const install = ['-m', 'pip', 'install', ...fromSource, '--constraint', REQUIREMENTS, ...missing];
    run(PYTHON, install, 'See the messages above.', { CMAKE_ARGS: '-DGGML_NATIVE=ON -DLLAVA_BUILD=OFF' });
  }
  return PYTHON;
}
