/** `npm run example -- NAME [FLAGS]`: writes the data of examples/NAME, and runs its recipe. Other flags go to `temperkit run`. */
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InputError, jsonLines } from '@temperkit/core';
import type { Prepare } from '../examples/prepare.ts';

const EXAMPLES = fileURLToPath(new URL('../examples', import.meta.url));

/** Removes `--flag VALUE` or `--flag=VALUE` from the arguments, and returns the value. */
function take(args: string[], flag: string): string | undefined {
  const index = args.findIndex((arg) => arg === flag || arg.startsWith(`${flag}=`));
  if (index < 0) return undefined;
  const value = args[index] === flag ? args.splice(index, 2)[1] : args.splice(index, 1)[0]?.slice(flag.length + 1);
  if (!value) throw new InputError(`${flag} needs a value.`);
  return value;
}

async function commandFor([name = '', ...args]: string[]): Promise<string[]> {
  const names = readdirSync(EXAMPLES).filter((each) => existsSync(join(EXAMPLES, each, 'prepare.ts')));
  if (!names.includes(name)) throw new InputError(`Usage: npm run -s example -- ${names.join('|')} --out DIR`);
  const folder = join(EXAMPLES, name);
  const { default: prepare }: { default: Prepare } = await import(pathToFileURL(join(folder, 'prepare.ts')).href);
  const data = take(args, '--data') ?? process.env.TEMPERKIT_DATA;
  const { files, settings = [] } = await prepare({
    benchmarks: data ? resolve(data) : undefined,
    flag: (flag) => take(args, flag),
  });
  mkdirSync(join(folder, 'data'), { recursive: true });
  for (const [file, rows] of Object.entries(files))
    writeFileSync(join(folder, 'data', `${file}.jsonl`), jsonLines(rows));
  if (!data) console.error('No --data folder holds the benchmark, so the run is scored on its validation tasks.');
  const all = [...settings, ...(data ? [] : ['eval.split=validation'])];
  return ['run', join(folder, 'recipe.yaml'), ...all.flatMap((setting) => ['--set', setting]), ...args];
}

// npm starts scripts in the repository's root, but paths in the arguments mean the folder where they were typed.
if (process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);
try {
  process.argv.push(...(await commandFor(process.argv.splice(2))));
  process.env.TEMPERKIT_COMMAND = 'npm run -s temperkit --';
  await import(new URL('../apps/cli/dist/main.js', import.meta.url).href);
} catch (error) {
  if (!InputError.is(error)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
