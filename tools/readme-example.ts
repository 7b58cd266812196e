import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
const TSX = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;

/** Runs a package's first example as a user's program would: against the built packages, in an empty folder. */
export async function runReadmeExample(folder: string, variables: Record<string, string> = {}): Promise<string> {
  const example = /^```ts\n(.*?)^```/ms.exec(await readFile(join(ROOT, folder, 'README.md'), 'utf8'))?.[1];
  if (!example?.includes(`@temperkit/${basename(folder)}`)) throw new Error(`${folder}/README.md has no example.`);

  // Under examples/, every package resolves.
  const scripts = join(ROOT, 'examples/.cache/readmes');
  const script = join(scripts, `${basename(folder)}.ts`);
  await mkdir(scripts, { recursive: true });
  await writeFile(script, example);
  const cwd = await mkdtemp(join(tmpdir(), 'temperkit-readme-'));
  const env = { ...process.env, HF_HUB_OFFLINE: '1', ...variables };
  try {
    return (await promisify(execFile)(process.execPath, ['--import', TSX, script], { cwd, env, timeout: 100_000 }))
      .stdout;
  } finally {
    await rm(cwd, { recursive: true });
  }
}
