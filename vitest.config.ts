import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

// pnpm's launcher sets this, and it would let a test's empty project find packages that it never installed.
Reflect.deleteProperty(process.env, 'NODE_PATH');

// Public data sets. A test that needs one skips where it is absent.
process.env.TEMPERKIT_DATA ??= resolve(import.meta.dirname, '../shared/data');

const ALL = ['{packages,apps}/*/src/**/*.test.ts', 'native/src/**/*.test.ts', '{tools,examples}/**/*.test.ts'];
const NEVER = ['**/node_modules/**', '**/.venv/**'];
/** `npm run test:slow`: these start a browser, a process for each example, or many whole runs. */
const SLOW = [
  'apps/cli/src/{agents,commands,devices,draft,export,external,faults,inspecting,limits,merge}.test.ts',
  'apps/cli/src/{diagnoses,push,report,report-questions,resume,train,judge/training,recipes/starter}.test.ts',
  'packages/cluster/src/cluster.test.ts',
  'packages/engine/src/{elsewhere,long-context}.test.ts',
  'packages/environments/src/coding/{page/page,verdicts}.test.ts',
  'packages/pipeline/src/{fault-matrix,guards,resume,run/redo}.test.ts',
  'tools/{cluster,examples,vision}.test.ts',
];
/** `npm run test:packed`: it installs each package from its tarball. */
const PACKED = ['tools/release/packed.test.ts'];
/** `npm run test:docs`: it runs the manual's samples, and the tutorial's with a real model. */
const DOCS = ['tools/docs/samples/manual.test.ts'];
/** `npm run test:codex`, `test:skyrl`, `test:llama-cpp` and `test:release`: these need a program that is installed for them. */
const PEERS = ['tools/peers/*.test.ts'];
/** `npm run test:cuda` and `npm run gpu`: these need the CUDA device, emulated or real. */
const CUDA = ['packages/engine/src/cuda/*.test.ts'];
/** A process for each file, since these mock a module or use tfjs, whose backend is global. The others share theirs. */
const ISOLATED = [
  '{native,packages/engine}/src/**/*.test.ts',
  'packages/hub/src/{datasets/fetch,push/push}.test.ts',
  'packages/pipeline/src/domains/workspace.test.ts',
  'packages/spec-decode/src/lossless.test.ts',
];

export default defineConfig({
  // Tests import sibling packages from source. Workers and the CLI run from the build.
  ssr: { resolve: { conditions: ['@temperkit/source', 'node'] } },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: ALL,
          exclude: [...NEVER, ...SLOW, ...PACKED, ...DOCS, ...PEERS, ...ISOLATED],
          isolate: false,
        },
      },
      { extends: true, test: { name: 'isolated', include: ISOLATED, exclude: [...NEVER, ...SLOW, ...CUDA] } },
      { extends: true, test: { name: 'cuda', include: CUDA, exclude: NEVER } },
      { extends: true, test: { name: 'slow', include: SLOW, exclude: NEVER } },
      { extends: true, test: { name: 'docs', include: DOCS } },
      {
        extends: true,
        test: { name: 'packed', include: PACKED, testTimeout: 600_000, hookTimeout: 600_000, maxConcurrency: 2 },
      },
      {
        extends: true,
        test: { name: 'peers', include: PEERS, exclude: NEVER, testTimeout: 900_000, hookTimeout: 900_000 },
      },
    ],
  },
});
