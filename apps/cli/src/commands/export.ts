import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { portableChat, saveChatFormat } from '@temperkit/chat';
import { type ExportOptions, InputError, type Runtime } from '@temperkit/core';
import { chatOptionsOf, type NamedCheckpoint } from '@temperkit/pipeline';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { checkpointOption, type EngineOptions, findModel, withEngineOptions } from '../options.ts';

const DTYPES = {
  safetensors: ['f32', 'bf16'],
  peft: ['f32', 'bf16'],
  gguf: ['f16', 'q8_0'],
  onnx: ['fp32', 'q8'],
} as const;
type Format = keyof typeof DTYPES;

interface Options extends EngineOptions {
  format: Format;
  dtype?: string;
  out: string;
  checkpoint?: string;
  qat: boolean;
}

/** Writes some weights as a Hugging Face folder, with their draft head and the chat format that they were trained under. */
export async function writeModel(
  runtime: Runtime,
  { base, checkpoint, quantize, draft, efforts, ...chat }: NamedCheckpoint,
  settings: Omit<ExportOptions, 'base' | 'checkpoint'>,
): Promise<void> {
  if (!runtime.export) throw new InputError(`The runtime ${runtime.name} cannot export.`);
  await runtime.export({ base, checkpoint, quantize, draft, ...settings });
  const { directory } = await runtime.describe(base);
  await saveChatFormat(directory, settings.directory, { ...chatOptionsOf(chat), efforts });
}

function dtypeOf<F extends Format>(format: F, given: string | undefined): (typeof DTYPES)[F][number] | undefined {
  const dtype = DTYPES[format].find((name) => name === given?.toLowerCase());
  if (dtype || given === undefined) return dtype;
  throw new InputError(`--dtype is ${given}. With --format ${format}, use ${DTYPES[format].join(' or ')}.`);
}

type Target = Pick<ExportOptions, 'directory' | 'qat'>;

/** By way of a Hugging Face folder beside it, which has the adapters merged and the chat format in its files. */
async function convert(
  runtime: Runtime,
  found: NamedCheckpoint,
  { directory, qat }: Target,
  write: (model: string) => Promise<void>,
): Promise<void> {
  await mkdir(dirname(directory), { recursive: true });
  const scratch = await mkdtemp(join(dirname(directory), '.export-'));
  const model = join(scratch, 'model');
  try {
    await writeModel(runtime, { ...found, draft: undefined }, { directory: model, qat });
    await write(model);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function writeForLlamaCpp(
  runtime: Runtime,
  found: NamedCheckpoint,
  { directory, qat, dtype }: Target & { dtype?: 'f16' | 'q8_0' },
): Promise<void> {
  const { writeGguf } = await import('@temperkit/engine');
  await convert(runtime, found, { directory, qat }, async (model) => {
    const { modelfile, ...chat } = await portableChat(model);
    writeGguf({ model, directory, dtype, ...chat, beside: { Modelfile: `FROM ./model.gguf\n${modelfile}` } });
  });
}

async function writeForTransformersJs(
  runtime: Runtime,
  found: NamedCheckpoint,
  { directory, qat, dtype }: Target & { dtype?: 'fp32' | 'q8' },
): Promise<void> {
  const { checkOnnx, writeOnnx } = await import('@temperkit/engine');
  checkOnnx((await runtime.describe(found.base)).directory);
  await convert(runtime, found, { directory, qat }, async (model) => {
    // A base model that cannot chat has no template.
    const chat = existsSync(join(model, 'chat_template.jinja')) ? await portableChat(model) : undefined;
    writeOnnx({ model, directory, dtype, chatTemplate: chat?.chatTemplate, stopTokens: chat?.stopTokens });
  });
}

export function exportCommand(program: Command): void {
  const format = new Option(
    '--format <format>',
    'peft is an adapter, gguf is for llama.cpp and Ollama, onnx for transformers.js',
  ).choices(Object.keys(DTYPES));
  const command = program
    .command('export')
    .description("write one of a run's checkpoints as a Hugging Face folder, a PEFT adapter, GGUF or ONNX")
    .argument('<run>', 'the run folder, or a model')
    .requiredOption('--out <dir>', 'a new or empty folder')
    .addOption(checkpointOption())
    .addOption(format.default('safetensors'))
    .option('--no-qat', 'of a run in MXFP4, write the unquantised weights')
    .option(
      '--dtype <type>',
      'f32 or bf16 (default: as sampled, or f32 for a merged LoRA); for gguf, f16 (default) or q8_0; for onnx, fp32 or q8 (default: both)',
    );

  withEngineOptions(command).action((run: string, options: Options) =>
    withContext(command, async ({ print, progress, startRuntime }) => {
      const found = await findModel({ model: run, checkpoint: options.checkpoint });
      const { name } = found;
      const [directory, qat] = [resolve(options.out), options.qat && found.qat];
      const runtime = await startRuntime(options);
      if (options.format === 'gguf') {
        await writeForLlamaCpp(runtime, found, { directory, qat, dtype: dtypeOf('gguf', options.dtype) });
      } else if (options.format === 'onnx') {
        await writeForTransformersJs(runtime, found, { directory, qat, dtype: dtypeOf('onnx', options.dtype) });
      } else {
        const { format } = options;
        await writeModel(runtime, found, { directory, qat, format, dtype: dtypeOf(format, options.dtype) });
      }
      if (options.format === 'peft' && found.quantize) {
        progress.say(
          `warning: it was trained over its base in ${found.quantize}. Over the exact base it acts a little differently.`,
        );
      }
      print({ name, directory }, () => [`Exported ${name} to ${options.out}`]);
    }),
  );
}
