import type { JSValueHandle } from 'quickjs-wasi';
import type { FileSystem } from '../file-system.ts';
import type { FileHost } from '../guest/host.ts';

/** The guest is not trusted to pass what its types say, so every argument is converted here. */
export function fileCalls(files: FileSystem): Record<keyof FileHost, (...args: JSValueHandle[]) => unknown> {
  return {
    read: (path) => files.read(`${path}`),
    write: (path, data, append) =>
      files.write(`${path}`, new Uint8Array(data.toUint8Array()), { append: append.toBoolean() }),
    stat(path, follow) {
      const node = files.stat(`${path}`, { follow: follow.toBoolean() });
      return {
        type: node.type,
        mode: node.mode,
        mtimeMs: node.mtimeMs,
        size: node.type === 'file' ? node.data.length : 0,
      };
    },
    list: (path) => files.list(`${path}`).map(([name, { type }]) => ({ name, type })),
    makeDirectory: (path, recursive) => files.makeDirectory(`${path}`, { recursive: recursive.toBoolean() }),
    remove: (path, recursive, force) =>
      files.remove(`${path}`, { recursive: recursive.toBoolean(), force: force.toBoolean() }),
    copy: (from, to, recursive) => files.copy(`${from}`, `${to}`, { recursive: recursive.toBoolean() }),
    move: (from, to) => files.move(`${from}`, `${to}`),
    symlink: (target, path) => files.symlink(`${target}`, `${path}`),
    readLink: (path) => files.readLink(`${path}`),
    realPath: (path) => files.realPath(`${path}`),
    chmod: (path, mode) => files.update(`${path}`, { mode: mode.toNumber() }),
  };
}
