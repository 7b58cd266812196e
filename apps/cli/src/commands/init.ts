import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError, messageOf } from '@temperkit/core';
import type { Command } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { starterProject } from '../recipes/starter.ts';
import { commandLine } from '../terminal/text.ts';

const HELP = `
Writes a small working project: \`recipe.yaml\`, \`reward.ts\`, and generated word problems under \`data/\`. They show
the main stages and file shapes, and are too few to measure anything. If any of the files exists, nothing is written.

With --json it prints \`{ directory, files }\`.`;

export function initCommand(program: Command): void {
  const command = program
    .command('init')
    .summary('write a small working project: a recipe, sample data and a reward')
    .description(unwrapped(HELP))
    .argument('[dir]', 'where to write it', '.')
    .option('--model <model>', 'a Hugging Face folder or a name on the hub', 'HuggingFaceTB/SmolLM2-135M-Instruct');

  command.action((directory: string, { model }: { model: string }) =>
    withContext(command, async ({ print }) => {
      // A recipe's paths are relative to the recipe, and this one was typed somewhere else.
      const project = starterProject(existsSync(model) ? resolve(model) : model);
      const entries = Object.entries(project).map(([name, text]) => ({ file: join(directory, name), text }));
      const files = entries.map(({ file }) => file);
      const taken = files.find((file) => existsSync(file));
      if (taken) throw new InputError(`${taken} already exists, so nothing was written. Name another folder.`);
      for (const { file, text } of entries) {
        await mkdir(dirname(file), { recursive: true }).catch((error) => {
          throw new InputError(`Cannot write in ${directory} (${messageOf(error)}). Name another folder.`);
        });
        await writeFile(file, text, { flag: 'wx' });
      }
      const recipe = join(directory, 'recipe.yaml');
      print({ directory: resolve(directory), files }, () => [
        ...files.map((file) => `Wrote ${file}`),
        '',
        'Try next:',
        commandLine('data', 'inspect', join(directory, 'data/train.jsonl')),
        commandLine('run', recipe, '--dry-run'),
        commandLine('run', recipe, '--out', join(directory, 'runs/first')),
      ]);
    }),
  );
}
