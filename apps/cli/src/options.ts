import { basename, dirname, resolve } from 'node:path';
import { type DraftOptions, InputError, type OpenOptions, QUANTIZE_FORMATS } from '@temperkit/core';
import { findCheckpoint, isRunFolder, type Recipe } from '@temperkit/pipeline';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';

function numberArgument(schema: z.ZodNumber, expected: string): (text: string) => number {
  return (text) => {
    const parsed = schema.safeParse(text.trim() === '' ? undefined : Number(text));
    if (!parsed.success) throw new InvalidArgumentError(`Expected ${expected}.`);
    return parsed.data;
  };
}

export const count = numberArgument(z.int().min(1), 'a whole number, 1 or more');
export const whole = numberArgument(z.int().min(0), 'a whole number, 0 or more');
export const port = numberArgument(z.int().min(0).max(65_535), 'a port, from 0 to 65535');
export const temperature = numberArgument(z.number().min(0), 'a number, 0 or more');
export const positive = numberArgument(z.number().gt(0), 'a number above 0');
export const share = numberArgument(z.number().gt(0).max(1), 'a number above 0 and at most 1');

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export type EngineOptions = Pick<Recipe['runtime'], 'backend' | 'device' | 'threads' | 'matmul'>;

export function withEngineOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--backend <name>', 'where the model computes (default: native)').choices([
        'native',
        'wasm',
        'tensorflow',
      ]),
    )
    .addOption(
      new Option(
        '--device <name>',
        "the native backend's device, where auto takes a GPU if there is one (default: cpu)",
      ).choices(['auto', 'cpu', 'cuda']),
    )
    .addOption(
      new Option('--matmul <type>', 'how a frozen model is multiplied, where int16 is faster on x86').choices([
        'f32',
        'int16',
      ]),
    )
    .option('--threads <n>', 'threads to compute on (default: one per core)', count);
}

export const checkpointOption = (): Option =>
  new Option(
    '--checkpoint <name>',
    "which of a run's checkpoints: base, cold-start, dpo, expert-DOMAIN-EFFORT, primed-student, student or your own stage (default: its last)",
  );

export const templateOption = (): Option =>
  new Option(
    '--template <file>',
    "the chat template: a Jinja file, chatml or xtml (default: the run's or the model's own)",
  );

export const splitImagesOption = (): Option =>
  new Option(
    '--split-images',
    'show the model tiles of each image as well as the whole (default: as it was trained here)',
  );

export const quantizeOption = (): Option =>
  new Option('--quantize <format>', 'quantise the model as it loads, for speed and memory').choices(QUANTIZE_FORMATS);

export interface ModelOptions extends EngineOptions {
  model: string;
  template?: string;
  splitImages?: boolean;
  checkpoint?: string;
  quantize?: OpenOptions['quantize'];
}

export function withModelOptions(command: Command): Command {
  return withEngineOptions(
    command
      .requiredOption('--model <model>', 'a Hugging Face folder, a name on the hub, or a run folder')
      .addOption(checkpointOption()),
  );
}

export interface DraftFlags {
  draft?: string | false;
  draftLength?: number;
  draftRule?: DraftOptions['rule'];
}

export function withDraftOptions(command: Command): Command {
  return command
    .option('--draft <dir>', "a draft head to decode with (default: the run's, or the one in the model's draft folder)")
    .option('--no-draft', 'decode without a draft head')
    .option('--draft-length <n>', 'tokens to draft per round (default: the fastest number)', whole)
    .addOption(
      new Option(
        '--draft-rule <rule>',
        'match keeps the output that a seed gives, and resample accepts more drafted tokens (default: match)',
      ).choices(['match', 'resample']),
    );
}

/** `own` is the head that the model's run trained. */
export function draftOf(
  { draft, draftLength: length, draftRule: rule }: DraftFlags,
  own?: string,
): OpenOptions['draft'] {
  if (draft === false) return false;
  const directory = draft ?? own;
  return directory !== undefined || length !== undefined || rule ? { directory, length, rule } : undefined;
}

/** The weights that `--model`, `--checkpoint` and `--quantize` name. */
export async function findModel({ model, checkpoint, quantize }: ModelOptions): ReturnType<typeof findCheckpoint> {
  if (await isRunFolder(model)) return { ...(await findCheckpoint(model, checkpoint)), ...(quantize && { quantize }) };
  if (checkpoint === undefined) {
    // An export with no preamble does not say how it was taught to call tools, but its run does.
    const run = dirname(resolve(model));
    const isExport = basename(resolve(model)) === 'model' && (await isRunFolder(run));
    const { toolCalls } = isExport ? await findCheckpoint(run, 'base') : { toolCalls: undefined };
    return { name: model, base: model, quantize, efforts: [], ...(toolCalls && { toolCalls }) };
  }
  throw new InputError(`--checkpoint needs a run folder, and ${model} is not one. Pass the --out of a run as --model.`);
}
