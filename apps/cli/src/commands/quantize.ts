import { readdir, readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { type QatOptions, QUANTIZATION_REPORT, sum } from '@temperkit/core';
import { type ErrorReport, type QuantizationError, SCALE_RULES } from '@temperkit/qat-mxfp4';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { findModel, type ModelOptions, positive, withModelOptions } from '../options.ts';
import { formatBytes, formatCount, table } from '../terminal/text.ts';
import { writeModel } from '../write-model.ts';

interface Options extends ModelOptions, QatOptions {
  out: string;
  shardGb?: number;
}

const SHOWN_TENSORS = 10;

const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;

function rowOf(name: string, { relativeError, maxError, saturatedShare, zeroedShare }: QuantizationError): string[] {
  return [name, percent(relativeError), maxError.toPrecision(3), percent(saturatedShare), percent(zeroedShare)];
}

async function weightBytes(directory: string): Promise<number> {
  const shards = (await readdir(directory)).filter((name) => name.endsWith('.safetensors'));
  const files = await Promise.all(shards.map((name) => stat(join(directory, name))));
  return sum(files.map(({ size }) => size));
}

function reportLines({ tensors, total, scaleRule }: ErrorReport, out: string, bytes: number): string[] {
  if (tensors.length === 0) return [`Those weights were in MXFP4 already, and are copied to ${out} as they were.`];
  const worst = tensors.slice(0, SHOWN_TENSORS).map((tensor) => rowOf(tensor.name, tensor));
  const heading = ['tensor, the worst first', 'relative error', 'largest error', 'saturated', 'zeroed'];
  return [
    ...table([heading, ...worst, rowOf(`all ${formatCount(tensors.length)}`, total)], 1),
    '',
    `Quantised ${formatCount(total.count)} weights under the scale rule ${scaleRule}. All weights now take ${formatBytes(bytes)}.`,
    `The model is in ${out}, and every tensor's error in ${join(out, QUANTIZATION_REPORT)}.`,
  ];
}

const HELP = `
Writes a model with weights in MXFP4, and prints the ten tensors that lose most.

With --json it prints \`{ directory, scaleRule, tensors, total }\`, with every tensor.`;

export function quantizeCommand(program: Command): void {
  const command = withModelOptions(program.command('quantize'))
    .summary('write a model with weights in MXFP4, and report what each tensor loses')
    .description(unwrapped(HELP))
    .requiredOption('--out <dir>', 'a new or empty folder')
    .addOption(
      new Option(
        '--scale-rule <rule>',
        'how a block of 32 weights chooses its scale (default: as trained, or even)',
      ).choices(SCALE_RULES),
    )
    .addOption(
      new Option(
        '--weights <which>',
        "which matrices to quantise (default: routed experts, or a dense model's MLPs)",
      ).choices(['experts', 'mlp', 'projections']),
    )
    .option('--activations', "have temperkit round those weights' inputs to MXFP8")
    .option('--shard-gb <size>', 'the most gigabytes in one file (default: 5)', positive);

  command.action((options: Options) =>
    withContext(command, async ({ signal, print, startRuntime }) => {
      const found = await findModel(options);
      const trained = typeof found.qat === 'object' ? found.qat : {};
      const { scaleRule = trained.scaleRule, weights = trained.weights, activations = trained.activations } = options;
      const [runtime, directory] = [await startRuntime(options), resolve(options.out)];
      await runtime.describe(found.base, { signal });
      const shardBytes = options.shardGb && 1e9 * options.shardGb;
      await writeModel(runtime, found, { directory, shardBytes, qat: { scaleRule, weights, activations } });
      const report: ErrorReport = JSON.parse(await readFile(join(directory, QUANTIZATION_REPORT), 'utf8'));
      const bytes = await weightBytes(directory);
      print({ directory, ...report }, () => reportLines(report, options.out, bytes));
    }),
  );
}
