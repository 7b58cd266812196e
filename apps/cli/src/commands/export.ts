import { resolve } from 'node:path';
import { saveChatFormat } from '@temperkit/chat';
import { type ExportOptions, InputError } from '@temperkit/core';
import { chatOptionsOf, findCheckpoint } from '@temperkit/pipeline';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { checkpointOption, type EngineOptions, withEngineOptions } from '../options.ts';

interface Options extends EngineOptions, Pick<ExportOptions, 'dtype'> {
  out: string;
  checkpoint?: string;
}

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description("write one of a run's checkpoints as a Hugging Face folder")
    .argument('<run>', 'the run folder')
    .requiredOption('--out <dir>', 'a new or empty folder')
    .addOption(checkpointOption())
    .addOption(new Option('--dtype <type>', 'default: as sampled, or f32 for a merged LoRA').choices(['f32', 'bf16']));

  withEngineOptions(command).action((run: string, options: Options) =>
    withContext(command, async ({ print, startRuntime }) => {
      const { name, base, checkpoint, ...template } = await findCheckpoint(run, options.checkpoint);
      const runtime = await startRuntime(options);
      if (!runtime.export) throw new InputError(`The runtime ${runtime.name} cannot export.`);
      const directory = resolve(options.out);
      await runtime.export({ base, checkpoint, directory, dtype: options.dtype });
      await saveChatFormat((await runtime.describe(base)).directory, directory, chatOptionsOf(template));
      print({ name, directory }, () => [`Exported ${name} to ${options.out}`]);
    }),
  );
}
