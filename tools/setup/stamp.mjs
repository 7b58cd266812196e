import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const GENERATED = new Set(['node_modules', 'dist', 'build', 'fixtures']);

/** Every file under `folder`, less hidden and generated ones, as sorted paths from `root`. */
export function filesUnder(root, folder) {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && !GENERATED.has(name))
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(root, `${folder}/${entry.name}`) : `${folder}/${entry.name}`))
    .sort();
}

/** A record of what a step last read and wrote. Inputs count by content, so a checkout or a touch rebuilds nothing. */
export function openStamp(root, { name, inputs, settings = [] }) {
  const file = join(root, '.cache/setup', `${name}.json`);
  const hash = createHash('sha256').update(JSON.stringify([process.platform, process.arch, settings]));
  for (const input of inputs) hash.update(`\0${input}\0`).update(readFileSync(join(root, input)));
  const digest = hash.digest('hex');
  return {
    isCurrent() {
      try {
        const last = JSON.parse(readFileSync(file, 'utf8'));
        return last.digest === digest && last.outputs.every((output) => existsSync(join(root, output)));
      } catch {
        return false;
      }
    },
    clear: () => rmSync(file, { force: true }),
    write(outputs) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, JSON.stringify({ formatVersion: 1, digest, outputs }));
    },
  };
}
