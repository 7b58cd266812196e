import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ROOT, run, toolNamed } from './release/workspace.ts';

/** A package's first example. */
export async function readmeExample(folder: string): Promise<string> {
  const example = /^```ts\n(.*?)^```/ms.exec(await readFile(join(ROOT, folder, 'README.md'), 'utf8'))?.[1];
  if (!example?.includes(`@temperkit/${basename(folder)}`)) throw new Error(`${folder}/README.md has no example.`);
  return example;
}

/** Runs it against the checkout's build, from under examples/, where every package resolves. */
export async function runReadmeExample(folder: string, variables: Record<string, string>): Promise<string> {
  const scripts = join(ROOT, 'examples/.cache/readmes');
  await mkdir(scripts, { recursive: true });
  await writeFile(join(scripts, 'example.ts'), await readmeExample(folder));
  return run([toolNamed('tsx'), 'example.ts'], scripts, variables);
}
