import { resolve } from 'node:path';
import { saveChatFormat } from '@temperkit/chat';
import { type ExportOptions, InputError, type Runtime } from '@temperkit/core';
import { chatOptionsOf, findCheckpoint, type NamedCheckpoint } from '@temperkit/pipeline';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { checkpointOption, type EngineOptions, withEngineOptions } from '../options.ts';

interface Options extends EngineOptions, Pick<ExportOptions, 'dtype'> {
  out: string;
  checkpoint?: string;
  qat: boolean;
}

/** Writes some weights as a Hugging Face folder, with their draft head and the chat format that they were trained under. */
export async function writeModel(
  runtime: Runtime,
  { base, checkpoint, draft, template, templateVariables }: NamedCheckpoint,
  settings: Omit<ExportOptions, 'base' | 'checkpoint'>,
): Promise<void> {
  if (!runtime.export) throw new InputError(`The runtime ${runtime.name} cannot export.`);
  await runtime.export({ base, checkpoint, draft, ...settings });
  const { directory } = await runtime.describe(base);
  await saveChatFormat(directory, settings.directory, chatOptionsOf({ template, templateVariables }));
}

export function exportCommand(program: Command): void {
  const command = program
    .command('export')
    .description("write one of a run's checkpoints as a Hugging Face folder")
    .argument('<run>', 'the run folder')
    .requiredOption('--out <dir>', 'a new or empty folder')
    .addOption(checkpointOption())
    .option('--no-qat', 'of a run in MXFP4, write the unquantised weights')
    .addOption(new Option('--dtype <type>', 'default: as sampled, or f32 for a merged LoRA').choices(['f32', 'bf16']));

  withEngineOptions(command).action((run: string, options: Options) =>
    withContext(command, async ({ print, startRuntime }) => {
      const found = await findCheckpoint(run, options.checkpoint);
      const { name } = found;
      const directory = resolve(options.out);
      const settings = { directory, dtype: options.dtype, qat: options.qat && found.qat };
      await writeModel(await startRuntime(options), found, settings);
      print({ name, directory }, () => [`Exported ${name} to ${options.out}`]);
    }),
  );
}
