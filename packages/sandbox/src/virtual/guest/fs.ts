import type { FileType, Host } from './host.ts';

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null; flag?: string } | null | undefined;
type Target = string | number;

const STREAMS: Record<Target, 'stdout' | 'stderr'> = {
  1: 'stdout',
  2: 'stderr',
  '/dev/stdout': 'stdout',
  '/dev/stderr': 'stderr',
};
const TYPE_BITS = { file: 0o100000, directory: 0o40000, link: 0o120000 };

const encodingOf = (option: Encoding) => (typeof option === 'string' ? option : (option?.encoding ?? undefined));
const isUtf8 = (encoding?: string) => /^utf-?8$/i.test(encoding ?? '');

const kindOf = (type: FileType) => ({
  isFile: () => type === 'file',
  isDirectory: () => type === 'directory',
  isSymbolicLink: () => type === 'link',
});

/** Whole-file operations in all three styles. There are no descriptors besides 0, 1 and 2, and no streams. */
export function createFs(host: Host, cwd: () => string) {
  const at = (path: unknown): string => {
    if (typeof path !== 'string') throw new TypeError('The "path" argument must be of type string.');
    return path.startsWith('/') ? path : `${cwd()}/${path}`;
  };
  const stat = (path: string, follow: boolean) => {
    const { type, mode, mtimeMs, size } = host.stat(at(path), follow);
    return { ...kindOf(type), mode: mode | TYPE_BITS[type], size, mtimeMs, mtime: new Date(mtimeMs) };
  };
  const write = (target: Target, data: string | Uint8Array, option: Encoding, append: boolean) => {
    if (typeof data !== 'string' && !(data instanceof Uint8Array)) {
      throw new TypeError('The "data" argument must be of type string or an instance of Buffer or Uint8Array.');
    }
    const encoding = encodingOf(option) ?? 'utf8';
    const encode = (text: string) => (isUtf8(encoding) ? new TextEncoder().encode(text) : Buffer.from(text, encoding));
    const bytes = typeof data === 'string' ? encode(data) : data;
    const stream = Object.hasOwn(STREAMS, target) && STREAMS[target];
    if (stream) host.print(stream, bytes);
    else host.write(at(target), bytes, append || (typeof option === 'object' && !!option?.flag?.startsWith('a')));
    return bytes.length;
  };
  const removeFile = (path: string, force = false) => {
    if (exists(path) && stat(path, false).isDirectory()) {
      throw Object.assign(new Error(`EISDIR: is a directory, '${path}'`), { code: 'EISDIR' });
    }
    host.remove(at(path), false, force);
  };
  const exists = (path: string) => {
    try {
      return !!stat(path, true);
    } catch {
      return false;
    }
  };

  const operations = {
    readFile(source: Target, option?: Encoding) {
      const bytes = source === 0 || source === '/dev/stdin' ? host.stdin() : host.read(at(source));
      const encoding = encodingOf(option);
      if (isUtf8(encoding)) return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
      return encoding ? Buffer.from(bytes).toString(encoding) : Buffer.from(bytes);
    },
    writeFile: (path: Target, data: string | Uint8Array, option?: Encoding) => void write(path, data, option, false),
    appendFile: (path: Target, data: string | Uint8Array, option?: Encoding) => void write(path, data, option, true),
    write: (fd: number, data: string | Uint8Array) => write(fd, data, undefined, true),
    readdir: (path: string, options?: { withFileTypes?: boolean }) =>
      host.list(at(path)).map(({ name, type }) => (options?.withFileTypes ? { name, ...kindOf(type) } : name)),
    stat: (path: string) => stat(path, true),
    lstat: (path: string) => stat(path, false),
    access: (path: string) => void stat(path, true),
    mkdir: (path: string, options?: { recursive?: boolean }) => host.makeDirectory(at(path), !!options?.recursive),
    mkdtemp(prefix: string) {
      const path = prefix + Math.random().toString(36).slice(2, 8);
      host.makeDirectory(at(path), false);
      return path;
    },
    rm: (path: string, options?: { recursive?: boolean; force?: boolean }) =>
      options?.recursive ? host.remove(at(path), true, !!options.force) : removeFile(path, !!options?.force),
    rmdir: (path: string, options?: { recursive?: boolean }) => host.remove(at(path), !!options?.recursive, false),
    unlink: (path: string) => removeFile(path),
    rename: (from: string, to: string) => host.move(at(from), at(to)),
    copyFile: (from: string, to: string) => host.copy(at(from), at(to), false),
    cp: (from: string, to: string, options?: { recursive?: boolean }) =>
      host.copy(at(from), at(to), !!options?.recursive),
    symlink: (target: string, path: string) => host.symlink(target, at(path)),
    readlink: (path: string) => host.readLink(at(path)),
    realpath: (path: string) => host.realPath(at(path)),
    chmod: (path: string, mode: number) => host.chmod(at(path), mode),
  };

  const promises: Record<string, unknown> = {};
  const fs: Record<string, unknown> = {
    promises,
    existsSync: exists,
    constants: { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4 },
  };
  for (const [name, operation] of Object.entries(operations)) {
    const promised = async (...args: unknown[]): Promise<unknown> => Reflect.apply(operation, undefined, args);
    promises[name] = promised;
    fs[`${name}Sync`] = operation;
    fs[name] = (...args: unknown[]) => {
      const done = args.pop() as (error: unknown, value?: unknown) => void;
      promised(...args).then((value) => done(null, value), done);
    };
  }
  return fs;
}
