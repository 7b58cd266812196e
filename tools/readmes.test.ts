import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));
const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;
const packages = ['native', ...readdirSync(join(root, 'packages')).map((name) => `packages/${name}`)];

// An example runs as a user's program would: against the built packages, in an empty folder.
test.for(packages.filter((folder) => existsSync(join(root, folder, 'package.json'))))(
  'the first example in %s/README.md runs',
  async (folder) => {
    const readme = await readFile(join(root, folder, 'README.md'), 'utf8');
    const example = /^```ts\n(.*?)^```/ms.exec(readme)?.[1] ?? '';
    expect(example).toContain(`@temperkit/${basename(folder)}`);

    // Under examples/, every package resolves.
    const scripts = join(root, 'examples/.cache/readmes');
    const script = join(scripts, `${basename(folder)}.ts`);
    await mkdir(scripts, { recursive: true });
    await writeFile(script, example);
    const cwd = await mkdtemp(join(tmpdir(), 'temperkit-readme-'));
    onTestFinished(() => rm(cwd, { recursive: true }));
    const env = { ...process.env, HF_HUB_OFFLINE: '1' };
    await promisify(execFile)(process.execPath, ['--import', tsx, script], { cwd, env, timeout: 60_000 });
  },
);
