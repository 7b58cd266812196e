import { type Content, costOf, type Entry, type Metadata } from '../archive.ts';
import { fileError, isTooLong } from '../paths.ts';

export type Directory = Metadata & { type: 'directory'; children: Map<string, TreeNode> };
export type TreeNode = Directory | (Metadata & Exclude<Content, { type: 'directory' }>);

/** What now stands at a path. */
export type Change = [names: string[], node: TreeNode | undefined];

export const newDirectory = (mode = 0o755, children = new Map<string, TreeNode>()): Directory => ({
  type: 'directory',
  mode,
  mtimeMs: Date.now(),
  children,
});

export const newFile = (data: Uint8Array, mode = 0o644): TreeNode => ({
  type: 'file',
  mode,
  mtimeMs: Date.now(),
  data,
});

export function* descendants(node: TreeNode | undefined, prefix = ''): Generator<[path: string, node: TreeNode]> {
  if (node?.type !== 'directory') return;
  for (const [name, child] of node.children) {
    yield [prefix + name, child];
    yield* descendants(child, `${prefix}${name}/`);
  }
}

export const entriesUnder = (node: TreeNode | undefined): Entry[] =>
  Array.from(descendants(node), ([path, child]) =>
    child.type === 'directory'
      ? { path, type: child.type, mode: child.mode, mtimeMs: child.mtimeMs }
      : { path, ...child },
  );

function totalCost(node: TreeNode | undefined): number {
  let bytes = node ? costOf(node) : 0;
  for (const [, child] of descendants(node)) bytes += costOf(child);
  return bytes;
}

/**
 * Files in memory, copied on write.
 *
 * Trees share their nodes. A write copies only the folders on its path that this tree has not copied already, so a fork
 * takes constant time, and two trees differ exactly where their nodes are not identical.
 */
export class Tree {
  #root: Directory;
  #freeBytes: number;
  #unshared = new WeakSet<Directory>();

  constructor(root: Directory, freeBytes: number) {
    this.#root = root;
    this.#freeBytes = freeBytes;
  }

  get freeBytes(): number {
    return this.#freeBytes;
  }

  /** The root as it is now. Later writes do not show in it. */
  share(): Directory {
    this.#unshared = new WeakSet();
    return this.#root;
  }

  fork(): Tree {
    return new Tree(this.share(), this.#freeBytes);
  }

  /** Follows no links. */
  get(names: readonly string[]): TreeNode | undefined {
    let node: TreeNode | undefined = this.#root;
    for (const name of names) node = node?.type === 'directory' ? node.children.get(name) : undefined;
    return node;
  }

  set(names: readonly string[], node: TreeNode | undefined): void {
    const path = `/${names.join('/')}`;
    const inner = Array.from(descendants(node), ([rest]) => rest.split('/'));
    if ([[], ...inner].some((rest) => isTooLong([...names, ...rest]))) throw fileError('ENAMETOOLONG', path);
    const growth = totalCost(node) - totalCost(this.get(names));
    if (growth > 0 && growth > this.#freeBytes) throw fileError('EDQUOT', path);
    if (inner.length > 0) this.share();

    this.#root = this.#writable(this.#root);
    let parent = this.#root;
    for (const name of names.slice(0, -1)) {
      const child = parent.children.get(name);
      if (child?.type !== 'directory') throw fileError(child ? 'ENOTDIR' : 'ENOENT', path);
      const copy = this.#writable(child);
      parent.children.set(name, copy);
      parent = copy;
    }
    const name = names.at(-1) ?? '';
    if (node) parent.children.set(name, node);
    else parent.children.delete(name);
    this.#freeBytes -= growth;
  }

  /** Runs several writes, and undoes them all if one fails. */
  atomically(work: () => void): void {
    const [root, freeBytes] = [this.share(), this.#freeBytes];
    try {
      work();
    } catch (error) {
      [this.#root, this.#freeBytes] = [root, freeBytes];
      throw error;
    }
  }

  /** Replays what `changesBetween` found. Removals may come last, so the limit is not checked on the way. */
  apply(changes: readonly Change[]): void {
    const credit = 2 ** 50;
    this.#freeBytes += credit;
    for (const [names, node] of changes) this.set(names, node);
    this.#freeBytes -= credit;
  }

  #writable(directory: Directory): Directory {
    if (this.#unshared.has(directory)) return directory;
    const copy = { ...directory, children: new Map(directory.children) };
    this.#unshared.add(copy);
    return copy;
  }
}

export function* changesBetween(before?: TreeNode, after?: TreeNode, names: string[] = []): Generator<Change> {
  if (before === after) return;
  const isSameFolder =
    before?.type === 'directory' &&
    after?.type === 'directory' &&
    before.mode === after.mode &&
    before.mtimeMs === after.mtimeMs;
  if (!isSameFolder) return yield [names, after];
  for (const name of new Set([...before.children.keys(), ...after.children.keys()])) {
    yield* changesBetween(before.children.get(name), after.children.get(name), [...names, name]);
  }
}
