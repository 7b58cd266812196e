import { type Metadata, MOUNTS } from '../archive.ts';
import { fileError, followLinks, namesIn } from '../paths.ts';
import { newDirectory, newFile, type Tree, type TreeNode } from './tree.ts';

/** POSIX's file operations on a tree, with absolute paths. They are synchronous, as `fs.readFileSync` needs. */
export class FileSystem {
  constructor(readonly tree: Tree) {}

  resolve(path: string, { follow = true } = {}): string[] {
    if (path.includes('\0')) throw fileError('EINVAL', path);
    const names = namesIn(path);
    const last = follow || names.at(-1) === '..' ? [] : names.splice(-1);
    const targetOf = (prefix: readonly string[]) => {
      const node = this.tree.get(prefix);
      return node?.type === 'link' ? node.target : undefined;
    };
    return [...followLinks(`/${names.join('/')}`, targetOf), ...last];
  }

  find(path: string, { follow = true } = {}): TreeNode | undefined {
    return this.tree.get(this.resolve(path, { follow }));
  }

  stat(path: string, { follow = true } = {}): TreeNode {
    const node = this.find(path, { follow });
    if (!node) throw fileError('ENOENT', path);
    return node;
  }

  read(path: string): Uint8Array {
    const node = this.stat(path);
    if (node.type !== 'file') throw fileError('EISDIR', path);
    return node.data;
  }

  /** Keeps `data`, which nobody may change afterwards. */
  write(path: string, data: Uint8Array, { append = false } = {}): void {
    const names = this.resolve(path);
    if (names.join('/') === 'dev/null') return;
    const old = this.tree.get(names);
    if (old && old.type !== 'file') throw fileError('EISDIR', path);
    this.#put(names, newFile(append && old ? joined(old.data, data) : data, old?.mode));
  }

  list(path: string): [name: string, node: TreeNode][] {
    const node = this.stat(path);
    if (node.type !== 'directory') throw fileError('ENOTDIR', path);
    return [...node.children].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  makeDirectory(path: string, { recursive = false } = {}): void {
    if (recursive) this.makeDirectories(this.resolve(path));
    else this.create(path, newDirectory());
  }

  makeDirectories(names: readonly string[]): void {
    for (let depth = 1; depth <= names.length; depth++) {
      const node = this.tree.get(names.slice(0, depth));
      if (!node) this.#put(names.slice(0, depth), newDirectory());
      else if (node.type !== 'directory') throw fileError('ENOTDIR', `/${names.join('/')}`);
    }
  }

  create(path: string, node: TreeNode): void {
    if (this.find(path, { follow: false })) throw fileError('EEXIST', path);
    this.#put(this.resolve(path, { follow: false }), node);
  }

  symlink(target: string, path: string): void {
    if (!/^[^\0]{1,1000}$/.test(target)) throw fileError('EINVAL', path);
    this.create(path, { type: 'link', target, mode: 0o777, mtimeMs: Date.now() });
  }

  readLink(path: string): string {
    const node = this.stat(path, { follow: false });
    if (node.type !== 'link') throw fileError('EINVAL', path);
    return node.target;
  }

  realPath(path: string): string {
    this.stat(path);
    return `/${this.resolve(path).join('/')}`;
  }

  remove(path: string, { recursive = false, force = false } = {}): void {
    if (force && !this.find(path, { follow: false })) return;
    const node = this.stat(path, { follow: false });
    if (!recursive && node.type === 'directory' && node.children.size > 0) throw fileError('ENOTEMPTY', path);
    this.#put(this.resolve(path, { follow: false }), undefined);
  }

  /** Merges folders, and copies the links inside them as links. */
  copy(from: string, to: string, { recursive = false } = {}): void {
    const node = this.stat(from, { follow: !recursive });
    if (node.type === 'file') {
      const isNew = !this.find(to);
      this.write(to, node.data);
      if (isNew) this.update(to, { mode: node.mode });
    } else if (node.type === 'link') {
      this.remove(to, { force: true });
      this.symlink(node.target, to);
    } else {
      if (!recursive) throw fileError('EISDIR', from);
      if (startsWith(this.resolve(to), this.resolve(from))) throw fileError('EINVAL', to);
      this.makeDirectory(to, { recursive });
      for (const [name] of this.list(from)) this.copy(`${from}/${name}`, `${to}/${name}`, { recursive });
    }
  }

  move(from: string, to: string): void {
    const node = this.stat(from, { follow: false });
    const source = this.resolve(from, { follow: false });
    const target = this.resolve(to, { follow: false });
    if (startsWith(target, source)) {
      if (target.length > source.length) throw fileError('EINVAL', to);
      return;
    }
    const old = this.tree.get(target);
    if (old && (old.type === 'directory') !== (node.type === 'directory')) {
      throw fileError(old.type === 'directory' ? 'EISDIR' : 'ENOTDIR', to);
    }
    if (old?.type === 'directory' && old.children.size > 0) throw fileError('ENOTEMPTY', to);
    this.tree.atomically(() => {
      this.#put(source, undefined);
      this.#put(target, node);
    });
  }

  update(path: string, metadata: Partial<Metadata>): void {
    const node = { ...this.stat(path), ...metadata };
    const names = this.resolve(path);
    // `chmod -R` and `tar` touch the workspace's own folder, whose metadata nothing keeps.
    if (names.length > 1) this.#put(names, { ...node, mode: node.mode & 0o777 });
  }

  #put(names: readonly string[], node: TreeNode | undefined): void {
    if (names.length < 2 || !MOUNTS.some((mount) => mount === names[0]))
      throw fileError('EROFS', `/${names.join('/')}`);
    this.tree.set(names, node);
  }
}

const startsWith = (names: string[], prefix: string[]): boolean => prefix.every((name, i) => names[i] === name);

function joined(head: Uint8Array, tail: Uint8Array): Uint8Array {
  const data = new Uint8Array(head.length + tail.length);
  data.set(head);
  data.set(tail, head.length);
  return data;
}
