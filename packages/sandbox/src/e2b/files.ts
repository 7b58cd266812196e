/** Copies the workspace and /tmp out of a machine and into another, so that a snapshot leaves nothing on the server. */
import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { createLimiter, shellWord } from '@temperkit/core';
import { type Contents, ENTRY_BYTES, type Entry, MOUNTS } from '../archive.ts';
import { isTooLong } from '../paths.ts';
import type { Machine } from './machine.ts';

const DOWNLOADS_AT_ONCE = 8;
const FIELDS = 6;

/** /tmp is shared with the machine's services, whose files stay out, as do those of our own running commands. */
const listScript = (mount: string): string => `printf '\\0'
find /${mount} -mindepth 1 \\( -path '/tmp/.temperkit-*' -o -path '/tmp/*' ! -uid $(id -u) \\) -prune -o \\
  -printf '%y\\0%m\\0%T@\\0%s\\0%l\\0%P\\0' 2>/dev/null; true`;

async function list({ commands }: Machine, mount: string) {
  // A login script may have printed something first.
  const [, ...fields] = (await commands.run(listScript(mount))).stdout.split('\0');
  const folders = new Set(['.']);
  return Array.from({ length: Math.floor(fields.length / FIELDS) }, (_, index) => {
    const [type = '', mode = '', seconds, size, target = '', path = ''] = fields.slice(
      index * FIELDS,
      (index + 1) * FIELDS,
    );
    const metadata = { path, mode: Number.parseInt(mode, 8) & 0o777, mtimeMs: 1000 * Number(seconds) };
    return { type, bytes: type === 'f' ? Number(size) : 0, target, metadata };
  }).filter(({ type, metadata: { path } }) => {
    const isNamed = !path.includes('\ufffd') && !isTooLong([mount, ...path.split('/')]);
    if (!/[fdl]/.test(type) || !isNamed || !folders.has(posix.dirname(path))) return false;
    if (type === 'd') folders.add(path);
    return true;
  });
}

/** As in the other kinds, pipes, sockets and names that are not UTF-8 are left out. */
export async function downloadFiles(machine: Machine, diskBytes: number): Promise<Contents> {
  const [workspace, tmp] = await Promise.all([list(machine, 'workspace'), list(machine, 'tmp')]);
  const bytes = [...workspace, ...tmp].reduce((sum, found) => sum + ENTRY_BYTES + found.bytes, 0);
  if (bytes > diskBytes) {
    throw new Error(`its files take ${bytes} bytes. Raise limits.diskBytes, or set e2b.snapshot to "machine".`);
  }
  const inTurn = createLimiter(DOWNLOADS_AT_ONCE);
  const download = (mount: string, found: typeof tmp) =>
    Promise.all(
      found.map(async ({ type, target, metadata }): Promise<Entry> => {
        if (type === 'd') return { ...metadata, type: 'directory' };
        if (type === 'l') return { ...metadata, type: 'link', target };
        const data = await inTurn(() => machine.files.read(`/${mount}/${metadata.path}`, { format: 'bytes' }));
        return { ...metadata, type: 'file', data };
      }),
    );
  return { workspace: await download('workspace', workspace), tmp: await download('tmp', tmp) };
}

/** Into a new machine. The workspace is emptied first, since the agent may have removed some of the template's files. */
export async function uploadFiles({ commands, files }: Machine, contents: Contents): Promise<void> {
  const folder = `/tmp/.temperkit-${randomUUID()}`;
  const entries = MOUNTS.flatMap((mount) =>
    contents[mount].map((entry) => ({ ...entry, path: shellWord(`/${mount}/${entry.path}`) })),
  );
  const make = entries.map((entry, index) => {
    if (entry.type === 'directory') return `mkdir -p ${entry.path}`;
    if (entry.type === 'link') return `ln -sfT -- ${shellWord(entry.target)} ${entry.path}`;
    return `mv -fT ${index} ${entry.path}`;
  });
  // Folders last, since they may be read-only.
  const finish = entries
    .toReversed()
    .flatMap(({ type, path, mode, mtimeMs }) => [
      `touch -hd @${(mtimeMs / 1000).toFixed(3)} ${path}`,
      ...(type === 'link' ? [] : [`chmod ${mode.toString(8)} ${path}`]),
    ]);
  const script = [`cd ${folder}`, 'find /workspace -mindepth 1 -delete', ...make, ...finish, `rm -r ${folder}`];
  const uploads = entries.flatMap((entry, index) =>
    entry.type === 'file' ? [{ path: `${folder}/${index}`, data: entry.data.slice().buffer }] : [],
  );
  await files.write([{ path: `${folder}/unpack`, data: script.join('\n') }, ...uploads]);
  await commands.run(`bash -e ${folder}/unpack`, { timeoutMs: 0 });
}
