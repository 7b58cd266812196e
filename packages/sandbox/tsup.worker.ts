import { defineConfig } from 'tsup';
import { bundledLicenses } from '../../tools/tsup.ts';

/** The worker, with just-bash inside it. Installed, just-bash brings about 100 MB, nearly all for commands that are off here. */
export default defineConfig({
  entry: ['src/worker.ts'],
  format: 'esm',
  target: 'node20',
  // For sqlite3, js-exec, curl, and tar's xz and zstd. just-bash loads each when its command is used.
  external: ['sql.js', 'run', 'typescript', 'guarded-fetch', 'node-liblzma', '@mongodb-js/zstd'],
  // Some of its dependencies are CommonJS.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  removeNodeProtocol: false,
  esbuildOptions: (options) => Object.assign(options, { chunkNames: 'shell/[name]-[hash]' }),
  // pnpm packs the repository's license only if no file here is named like one.
  esbuildPlugins: [bundledLicenses('dist/shell/THIRD-PARTY.txt')],
  silent: true,
});
