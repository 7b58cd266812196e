import { spawnSync } from 'node:child_process';

const INSTALL_COMMANDS = {
  'apt-get': 'sudo apt-get install -y build-essential cmake',
  dnf: 'sudo dnf install -y gcc-c++ make cmake',
  pacman: 'sudo pacman -S --needed base-devel cmake',
  zypper: 'sudo zypper install -y gcc-c++ make cmake',
  apk: 'sudo apk add build-base cmake',
};

/** `command` may carry arguments, as in `CXX="ccache g++"`. macOS has stubs that exist but fail, so it is run. */
function works(command) {
  const [program, ...args] = command.trim().split(/\s+/);
  return spawnSync(program, [...args, '--version'], { stdio: 'ignore' }).status === 0;
}

export const hasNvcc = () => works(process.env.CUDACXX || 'nvcc');

function installCommand() {
  if (process.platform === 'darwin') return 'xcode-select --install; brew install cmake';
  const manager = Object.keys(INSTALL_COMMANDS).find(works);
  return manager ? INSTALL_COMMANDS[manager] : `${INSTALL_COMMANDS['apt-get']}   (or your system's equivalent)`;
}

/** Throws, with the command that installs them, unless the programs that build the addon are present. */
export function requireToolchain() {
  const { CXX } = process.env;
  const needs = [
    CXX ? [`the compiler that CXX names (${CXX})`, [CXX]] : ['a C++ compiler', ['c++', 'g++', 'clang++']],
    ['make', ['make', 'ninja']],
    ['cmake', ['cmake']],
  ];
  const missing = needs.filter(([, programs]) => !programs.some(works)).map(([name]) => name);
  if (missing.length === 0) return;
  const list = new Intl.ListFormat('en-GB').format(missing);
  throw new Error(`building the native addon needs ${list}. Install with:\n\n  ${installCommand()}\n`);
}
