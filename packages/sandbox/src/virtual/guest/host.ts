/** All that crosses between the worker and the code in this folder, which runs inside QuickJS. */

export type Library = 'runtime' | 'buffer' | 'base64-js' | 'ieee754' | 'events' | 'path' | 'inspect';
export type Format = 'commonjs' | 'module' | 'json';
export type FileType = 'file' | 'directory' | 'link';

export interface Program {
  action: 'run' | 'print' | 'check' | 'test' | 'version';
  /** With neither this nor `source`, the program is on standard input. */
  paths: string[];
  source?: string;
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** Paths are absolute. */
export interface FileHost {
  read(path: string): Uint8Array;
  write(path: string, data: Uint8Array, append: boolean): void;
  stat(path: string, follow: boolean): { type: FileType; mode: number; mtimeMs: number; size: number };
  list(path: string): { name: string; type: FileType }[];
  makeDirectory(path: string, recursive: boolean): void;
  remove(path: string, recursive: boolean, force: boolean): void;
  copy(from: string, to: string, recursive: boolean): void;
  move(from: string, to: string): void;
  symlink(target: string, path: string): void;
  readLink(path: string): string;
  realPath(path: string): string;
  chmod(path: string, mode: number): void;
}

export interface Host extends FileHost {
  print(stream: 'stdout' | 'stderr', data: string | Uint8Array): void;
  stdin(): Uint8Array;
  /** Milliseconds since the start, with a fraction. */
  now(): number;
  /** From here on, every call throws. */
  exit(code: number): void;
  /** The script has reached for this, which only Node has. */
  missing(name: string): void;
  /** Of a built-in module, or of `globalThis`. */
  membersInNode(name: string): string[];
  library(name: Library): (exports: unknown, require: unknown, module: unknown, url: unknown) => void;
  resolve(specifier: string, folder: string): string;
  source(path: string): string;
  format(path: string): Format | undefined;
  evaluate(source: string, name: string): unknown;
  evaluateModule(source: string, name: string): Promise<unknown>;
  checkModule(source: string, name: string): void;
}
