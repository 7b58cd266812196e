/** Node's rules for finding a module and telling its format, over a virtual file system. */
import { posix } from 'node:path';
import type { FileSystem } from '../file-system.ts';
import type { Format } from '../guest/host.ts';

export const sourceOf = (files: FileSystem, path: string): string =>
  new TextDecoder().decode(files.read(path)).replace(/^#!/, '//');

function manifestIn(files: FileSystem, folder: string): { main?: unknown; type?: unknown } | undefined {
  const path = `${folder}/package.json`;
  if (files.find(path)?.type !== 'file') return undefined;
  try {
    return JSON.parse(sourceOf(files, path)) ?? {};
  } catch {
    throw new Error(`Invalid package config ${path}`);
  }
}

function ancestorsOf(folder: string): string[] {
  return folder === '/' ? [] : [folder, ...ancestorsOf(posix.dirname(folder))];
}

function fileAt(files: FileSystem, path: string): string | undefined {
  const isFile = (candidate: string) => files.find(candidate)?.type === 'file';
  const withEndings = (stem: string) => ['', '.js', '.json'].map((ending) => stem + ending).find(isFile);
  const inFolder = () => {
    const main = manifestIn(files, path)?.main;
    const stems = typeof main === 'string' ? [main, `${main}/index`, 'index'] : ['index'];
    return stems.map((stem) => withEndings(posix.resolve(path, stem))).find(Boolean);
  };
  return withEndings(path) ?? inFolder();
}

export function resolveModule(files: FileSystem, specifier: string, folder: string): string {
  const request = specifier.replace(/^file:\/\//, '');
  const candidates = /^(\.{0,2}\/|\.{1,2}$)/.test(request)
    ? [posix.resolve(folder, request)]
    : ancestorsOf(folder).map((ancestor) => `${ancestor}/node_modules/${request}`);
  const found = candidates.map((path) => fileAt(files, path)).find(Boolean);
  if (!found) throw Object.assign(new Error(`Cannot find module '${specifier}'`), { code: 'MODULE_NOT_FOUND' });
  return files.realPath(found);
}

/** `undefined` leaves it to the file's syntax. */
export function declaredFormat(files: FileSystem, path: string): Format | undefined {
  const byEnding: Record<string, Format> = { '.json': 'json', '.mjs': 'module', '.cjs': 'commonjs' };
  const format = byEnding[posix.extname(path)];
  if (format) return format;
  for (const folder of ancestorsOf(posix.dirname(path))) {
    const manifest = manifestIn(files, folder);
    if (manifest) return manifest.type === 'module' || manifest.type === 'commonjs' ? manifest.type : undefined;
  }
  return undefined;
}
