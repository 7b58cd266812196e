import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Tests import sibling packages from source. Workers and the CLI run from the build.
  ssr: { resolve: { conditions: ['@temperkit/source', 'node'] } },
  test: {
    include: ['{packages,apps}/*/src/**/*.test.ts', 'native/src/**/*.test.ts', '{tools,examples}/**/*.test.ts'],
    exclude: ['**/node_modules/**', '**/.venv/**'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
  },
});
