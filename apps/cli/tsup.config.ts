import { defineConfig } from 'tsup';

/** A recipe names its environments by their files, so mini's are entry points too. */
const environments = ['general', 'office', 'coding'].map((name) => [
  `mini/${name}`,
  `src/recipes/mini/environments/${name}.ts`,
]);

export default defineConfig({
  entry: { main: 'src/main.ts', ...Object.fromEntries(environments) },
  format: 'esm',
  target: 'node20',
  clean: true,
  silent: true,
});
