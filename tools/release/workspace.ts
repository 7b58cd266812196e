import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { z } from 'zod';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const manifestSchema = z.object({
  name: z.string(),
  version: z.string(),
  description: z.string(),
  license: z.string(),
  keywords: z.array(z.string()).default([]),
  engines: z.object({ node: z.string() }),
  dependencies: z.record(z.string(), z.string()).default({}),
  exports: z.record(z.string(), z.unknown()),
});
export type Package = z.output<typeof manifestSchema> & { folder: string };

/** The packages that are published, each after those that it depends on. */
export function listPackages(): Package[] {
  const inside = (parent: string): string[] => readdirSync(join(ROOT, parent)).map((name) => `${parent}/${name}`);
  const all = ['native', ...inside('packages'), ...inside('apps')]
    .filter((folder) => existsSync(join(ROOT, folder, 'package.json')))
    .map((folder) => ({
      ...manifestSchema.parse(JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8'))),
      folder,
    }));
  return withDependencies(all, all);
}

export function withDependencies<T extends Pick<Package, 'name' | 'dependencies'>>(
  some: readonly T[],
  all: readonly T[],
): T[] {
  const ordered = new Set<T>();
  const visit = (one: T): void => {
    if (ordered.has(one)) return;
    for (const other of all) if (other.name in one.dependencies) visit(other);
    ordered.add(one);
  };
  for (const one of some) visit(one);
  return [...ordered];
}

/** Returns what the command printed. A failure's message has all of it. */
export async function run(
  [program = '', ...args]: readonly string[],
  cwd = ROOT,
  variables: NodeJS.ProcessEnv = {},
): Promise<string> {
  // `npm run` passes on its silence, and the checkout as the place to install into.
  const { npm_config_loglevel: _level, npm_config_local_prefix: _prefix, ...inherited } = process.env;
  const options = { cwd, env: { ...inherited, ...variables }, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error: Error & { stdout?: string }) => {
    throw new Error(`${error.message}${error.stdout ?? ''}`);
  });
  return stdout;
}

export const toolNamed = (name: string): string => join(ROOT, 'node_modules/.bin', name);
