import { resolve } from 'node:path';
import { InputError } from '@temperkit/core';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { checkpointOption, type EngineOptions, findModel, withEngineOptions } from '../options.ts';
import { writeForLlamaCpp, writeForTransformersJs, writeModel } from '../write-model.ts';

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

function dtypeOf<F extends Format>(format: F, given: string | undefined): (typeof DTYPES)[F][number] | undefined {
  const dtype = DTYPES[format].find((name) => name === given?.toLowerCase());
  if (dtype || given === undefined) return dtype;
  throw new InputError(`--dtype is ${given}. With --format ${format}, use ${DTYPES[format].join(' or ')}.`);
}

const HELP = `
Writes one of a run's checkpoints as a Hugging Face folder, a PEFT adapter, GGUF or ONNX. A run writes its final model
to \`model/\` by itself, so this is for another checkpoint or another format. A run under \`model.qat\` is written in
packed MXFP4.

With --json it prints \`{ name, directory }\`.`;

export function exportCommand(program: Command): void {
  const format = new Option(
    '--format <format>',
    'peft is an adapter, gguf is for llama.cpp and Ollama, onnx for transformers.js',
  ).choices(Object.keys(DTYPES));
  const command = program
    .command('export')
    .summary("write one of a run's checkpoints as a Hugging Face folder, a PEFT adapter, GGUF or ONNX")
    .description(unwrapped(HELP))
    .argument('<run>', 'the run folder, or a model')
    .requiredOption('--out <dir>', 'a new or empty folder')
    .addOption(checkpointOption())
    .addOption(format.default('safetensors'))
    .option('--no-qat', 'for a run in MXFP4, write the unquantised weights')
    .option(
      '--dtype <type>',
      "the weights' type: f32 or bf16; for gguf, f16 or q8_0; for onnx, fp32 or q8 (default: as sampled, or f32 for a merged LoRA; for gguf, f16; for onnx, both)",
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
