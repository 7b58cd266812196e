/**
 * `npm run release -- [--registry URL] [--prebuilt DIR]`: versions, builds, packs, publishes and tags.
 * Run again after a failure, it publishes what the registry still lacks.
 */
import { execFileSync } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '@temperkit/core';
import { pack, type Tarball } from './pack.ts';
import { ROOT, run, toolNamed } from './workspace.ts';

const { values } = parseArgs({ options: { registry: { type: 'string' }, prebuilt: { type: 'string' } } });
// A scope's own registry would otherwise win over --registry.
const registry = values.registry ? [`--registry=${values.registry}`, `--@temperkit:registry=${values.registry}`] : [];
const prebuilt = values.prebuilt && resolve(process.env.INIT_CWD ?? '.', values.prebuilt);
const changes = async (): Promise<string> => run(['git', 'status', '--porcelain']);

async function isPublished({ name, version }: Tarball): Promise<boolean> {
  try {
    return (await run(['npm', 'view', `${name}@${version}`, 'version', ...registry])).trim() === version;
  } catch (error) {
    if (messageOf(error).includes('E404')) return false;
    throw error;
  }
}

async function release(out: string): Promise<void> {
  if (await changes()) throw new Error(`Commit or remove these first:\n${await changes()}`);
  await run(['npm', 'whoami', ...registry]);
  await run([toolNamed('changeset'), 'version']);
  if (await changes()) {
    await run(['git', 'add', '--all']);
    await run(['git', 'commit', '--message', 'Version the packages']);
  }
  await run(['npm', 'run', 'api', '--', '--check']);
  for (const tarball of await pack(out, prebuilt)) {
    const isNew = !(await isPublished(tarball));
    console.log(`${tarball.name}@${tarball.version}${isNew ? '' : ' is there already'}`);
    // On the terminal, since npm may ask for a one-time password.
    const flags = ['--access=public', '--loglevel=warn', ...registry];
    if (isNew) execFileSync('npm', ['publish', tarball.file, ...flags], { cwd: ROOT, stdio: 'inherit' });
  }
  await run([toolNamed('changeset'), 'tag']);
  console.log('Released. Push the commit and its tags: git push --follow-tags');
}

const out = await mkdtemp(join(tmpdir(), 'temperkit-release-'));
try {
  await release(out);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  await rm(out, { recursive: true });
}
