import { posix } from 'node:path';
import type { BufferEncoding, FileContent, FsStat, IFileSystem } from 'just-bash';
import type { FileSystem } from './file-system.ts';
import { descendants, newDirectory, newFile, type TreeNode } from './tree.ts';

type EncodingOption = BufferEncoding | { encoding?: BufferEncoding | null } | undefined;

const encodingOf = (option: EncodingOption) => (typeof option === 'string' ? option : option?.encoding) ?? 'utf8';

const bytesOf = (content: FileContent, option: EncodingOption): Uint8Array =>
  new Uint8Array(typeof content === 'string' ? Buffer.from(content, encodingOf(option)) : content);

const kindOf = ({ type }: TreeNode) => ({
  isFile: type === 'file',
  isDirectory: type === 'directory',
  isSymbolicLink: type === 'link',
});

/** A file system as just-bash expects it. */
export function shellFiles(files: FileSystem): IFileSystem {
  const stat = (path: string, follow: boolean): FsStat => {
    const node = files.stat(path, { follow });
    const size = node.type === 'file' ? node.data.length : 0;
    const identity = `/${files.resolve(path, { follow }).join('/')}`;
    return { ...kindOf(node), mode: node.mode, size, mtime: new Date(node.mtimeMs), identity };
  };
  return {
    readFile: async (path, option) => Buffer.from(files.read(path)).toString(encodingOf(option)),
    readFileBuffer: async (path) => files.read(path).slice(),
    writeFile: async (path, content, option) => files.write(path, bytesOf(content, option)),
    appendFile: async (path, content, option) => files.write(path, bytesOf(content, option), { append: true }),
    async exists(path) {
      try {
        return files.find(path) !== undefined;
      } catch {
        return false;
      }
    },
    stat: async (path) => stat(path, true),
    lstat: async (path) => stat(path, false),
    mkdir: async (path, options) => files.makeDirectory(path, options),
    createExclusive: async (path, { mode, directory }) =>
      files.create(path, directory ? newDirectory(mode) : newFile(new Uint8Array(), mode)),
    readdir: async (path) => files.list(path).map(([name]) => name),
    readdirWithFileTypes: async (path) => files.list(path).map(([name, node]) => ({ name, ...kindOf(node) })),
    rm: async (path, options) => files.remove(path, options),
    cp: async (from, to, options) => files.copy(from, to, options),
    mv: async (from, to) => files.move(from, to),
    resolvePath: (base, path) => posix.resolve('/', base, path),
    getAllPaths: () => Array.from(descendants(files.stat('/'), '/'), ([path]) => path),
    chmod: async (path, mode) => files.update(path, { mode }),
    symlink: async (target, path) => files.symlink(target, path),
    // A tree has no hard links, so this makes a copy.
    link: async (from, to) => files.create(to, newFile(files.read(from), files.stat(from).mode)),
    readlink: async (path) => files.readLink(path),
    realpath: async (path) => files.realPath(path),
    utimes: async (path, _, mtime) => files.update(path, { mtimeMs: mtime.getTime() }),
  };
}
