import { defineConfig } from 'tsup';

const NOTICE = `/*! Bundles Preact (MIT, © Jason Miller), Observable Plot (ISC, © Observable, Inc.), D3 (ISC, © Mike Bostock), and their dependencies. */`;

/** The script and the styles that every report carries inline. */
export default defineConfig({
  entry: { page: 'browser/main.tsx' },
  outDir: 'dist/browser',
  tsconfig: 'browser/tsconfig.json',
  format: 'iife',
  platform: 'browser',
  target: 'es2022',
  outExtension: () => ({ js: '.js' }),
  banner: { js: NOTICE },
  minify: true,
  silent: true,
});
