import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Options } from 'tsup';

const tsconfig = fileURLToPath(new URL('../tsconfig.build.json', import.meta.url));

/** The build that every library shares: ESM and CommonJS from the same entry points. */
export function library(entry: string[]): Options {
  return { entry, tsconfig, format: ['esm', 'cjs'], target: 'node20', shims: true, clean: true, silent: true };
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`== ${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
    '\n\n',
  );
}

/** Writes the license of each package that went into a bundle to `file`. */
export function bundledLicenses(file: string): NonNullable<Options['esbuildPlugins']>[number] {
  return {
    name: 'bundled-licenses',
    setup: (build) =>
      build.onEnd(({ metafile }) => {
        const inputs = Object.keys(metafile?.inputs ?? {});
        const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, [...folders].sort().map(noticeOf).join('\n\n'));
      }),
  };
}
