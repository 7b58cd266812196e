import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder } from './stamp.mjs';
import { hasNvcc, requireToolchain } from './toolchain.mjs';

const isDeclaration = (file) => /\.d\.c?ts$/.test(file);
const turbo = (task) => ['turbo', 'run', task, '--output-logs=errors-only', '--ui=stream', '--no-update-notifier'];

/**
 * What a checkout needs, in order. Each step names the files that it reads and those that it leaves. One that
 * says what happens `without` it may fail.
 */
export function listSteps(root, { types }) {
  const has = (path) => existsSync(join(root, path));
  const children = (folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`);
  const built = ['native', ...children('packages'), ...children('apps')].filter((path) => has(`${path}/package.json`));
  const workspaces = ['.', 'tools', 'examples', ...built];
  const files = built.flatMap((folder) => filesUnder(root, folder)).filter((file) => !/\.(test\.ts|md)$/.test(file));
  const isAddonSource = (file) => file.startsWith('native/') && !/\.(ts|sh|mjs)$/.test(file);
  const shared = ['pnpm-lock.yaml', 'turbo.json', 'tsconfig.json', 'tsconfig.build.json', 'tools/tsup.ts'];
  const sources = [...shared, ...files.filter((file) => !isAddonSource(file) || file.endsWith('.json'))];
  const bundles = () => built.flatMap((folder) => filesUnder(root, `${folder}/dist`));
  const { packageManager } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

  const install = {
    name: 'install',
    title: 'Installing dependencies',
    // Nobody may be there to answer pnpm's question about replacing a node_modules that npm made.
    command: ['npx', '--yes', packageManager, 'install', '--frozen-lockfile', '--config.confirmModulesPurge=false'],
    inputs: [
      'pnpm-lock.yaml',
      'pnpm-workspace.yaml',
      '.pnpmfile.cjs',
      ...workspaces.map((folder) => `${folder}/package.json`),
    ],
    // pnpm leaves out optional packages that do not support the running Node.
    settings: [process.version],
    outputs: () => ['node_modules/.modules.yaml', ...workspaces.map((folder) => `${folder}/node_modules`).filter(has)],
  };
  const bundle = {
    name: 'bundle',
    title: 'Building the packages',
    command: turbo('build'),
    inputs: sources,
    outputs: () => bundles().filter((file) => !isDeclaration(file)),
  };
  const addon = {
    name: 'addon',
    title: 'Compiling the native addon',
    check: requireToolchain,
    without: 'Models will compute on WebAssembly, which is far slower.',
    command: turbo('build:addon'),
    inputs: files.filter(isAddonSource),
    settings: ['TEMPERKIT_WERROR', 'CXX', 'CXXFLAGS'].map((name) => process.env[name] ?? ''),
    // CMake reads those settings only when it first configures a folder.
    configured: 'native/build',
    outputs: () => filesUnder(root, 'native/build/Release').filter((file) => file.endsWith('.node')),
  };
  const cuda = {
    name: 'cuda',
    title: 'Compiling the CUDA device',
    without: 'Models will compute on the CPU.',
    command: turbo('build:cuda'),
    inputs: addon.inputs,
    settings: [...addon.settings, ...['CUDACXX', 'CUDAFLAGS'].map((name) => process.env[name] ?? '')],
    configured: 'native/build/cuda',
    outputs: () => filesUnder(root, 'native/build/cuda/Release').filter((file) => file.endsWith('.node')),
  };
  const declarations = {
    name: 'types',
    title: 'Writing type declarations',
    command: turbo('build:types'),
    inputs: sources,
    outputs: () => bundles().filter(isDeclaration),
  };
  return [install, bundle, addon, ...(hasNvcc() ? [cuda] : []), ...(types ? [declarations] : [])];
}
