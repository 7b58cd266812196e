import { realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { InputError, sum } from '@temperkit/core';
import { type CardFacts, isRepositoryName, modelFiles, type Pushed, pushModel } from '@temperkit/hub';
import { readImageProcessor } from '@temperkit/images';
import { isRunFolder, readRun, readSummary } from '@temperkit/pipeline';
import { cardFactsOf } from '@temperkit/pipeline/internal';
import type { Command } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { commandLine, formatBytes, formatCount } from '../terminal/text.ts';

interface Options extends Pick<CardFacts, 'base' | 'license'> {
  public?: boolean;
  run?: string;
  dryRun?: boolean;
}

async function finishedRun(run: string): Promise<{ facts: CardFacts; exported: string | null }> {
  const { recipe } = await readRun(run);
  const summary = await readSummary(run);
  if (!summary)
    throw new InputError(`${run} has not finished. Resume it, or push an export of one of its checkpoints.`);
  return { facts: cardFactsOf(recipe, summary), exported: summary.model.directory };
}

/** The folder to upload, and what its run knows of it. */
async function findExport(model: string, run: string | undefined): Promise<{ directory: string; facts: CardFacts }> {
  if (await isRunFolder(model)) {
    if (run !== undefined) throw new InputError(`${model} is a run itself. Leave out --run.`);
    const { facts, exported } = await finishedRun(model);
    if (exported) return { directory: join(model, exported), facts };
    const command = commandLine('export', model, '--out', 'DIR').trim();
    throw new InputError(`${model} has not exported its model. Write it with "${command}", and push that with --run.`);
  }
  if (run !== undefined) return { directory: model, facts: (await finishedRun(run)).facts };
  const folder = await realpath(model).catch(() => model);
  const parent = dirname(folder);
  const isItsExport = (await isRunFolder(parent)) && (await readSummary(parent))?.model.directory === basename(folder);
  return { directory: model, facts: isItsExport ? (await finishedRun(parent)).facts : {} };
}

const leftOutLines = (names: readonly string[]): string[] =>
  names.length > 0 ? [`Left out, as no part of a model: ${names.join(', ')}.`] : [];

function pushedLines({ url, private: isPrivate, files, leftOut, removed, card }: Pushed, options: Options): string[] {
  return [
    `Uploaded ${formatCount(files.length)} files to ${url}, which is ${isPrivate ? 'private' : 'public'}.`,
    ...(isPrivate && options.public ? ['It was there already. To make it public, use its settings on the hub.'] : []),
    ...(card === 'written'
      ? []
      : [`No card was written, since the ${card === 'kept' ? 'repository' : 'folder'} has a README.md.`]),
    ...(removed.length > 0 ? [`Removed from the earlier model: ${removed.join(', ')}.`] : []),
    ...leftOutLines(leftOut),
  ];
}

const HELP = `
Uploads a model and its card to the Hugging Face hub, with the login in HF_TOKEN or the one that \`hf auth login\`
saved.

With --json it prints \`{ repo, url, commit, private, files, removed, leftOut, card }\`, or with --dry-run \`{ repo,
files, leftOut }\`.`;

export function pushCommand(program: Command): void {
  const command = program
    .command('push')
    .summary('upload a model and its card to the Hugging Face hub')
    .description(unwrapped(HELP))
    .argument('<model>', 'a finished run, or the folder of an export')
    .argument('<repo>', 'the repository on the hub, as OWNER/NAME')
    .option('--public', 'make a new repository public (default: private)')
    .option('--run <dir>', 'the run that an export came from, whose base and scores go in the card')
    .option('--base <owner/name>', "the base model on the hub (default: the run's)")
    .option('--license <id>', "the license in the card, such as apache-2.0 (default: the base's)")
    .option('--dry-run', 'list the files that would go, and upload nothing');

  command.action((model: string, repo: string, options: Options) =>
    withContext(command, async ({ signal, progress, print }) => {
      if (options.base !== undefined && !isRepositoryName(options.base))
        throw new InputError(`--base ${options.base} is not a model's name on the hub. Write OWNER/NAME.`);
      const { directory, facts } = await findExport(model, options.run);
      if (options.dryRun) {
        const { files, leftOut } = await modelFiles(directory);
        const paths = files.map(({ path }) => path);
        const size = formatBytes(sum(files.map(({ size }) => size)));
        return print({ repo, files: paths, leftOut }, () => [
          `Would upload ${size} to ${repo}: ${paths.join(', ')}.`,
          ...leftOutLines(leftOut),
        ]);
      }
      const pushed = await pushModel({
        ...{ directory, repo, public: options.public, signal },
        card: {
          ...facts,
          readsImages: readImageProcessor(directory) !== undefined,
          base: options.base ?? facts.base,
          license: options.license,
        },
        onUpload: (done, total) => progress.show({ label: 'uploading', done, total, format: formatBytes, eager: true }),
      });
      print(pushed, () => pushedLines(pushed, options));
    }),
  );
}
