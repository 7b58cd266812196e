import { join } from 'node:path';
import { planRun } from '@temperkit/pipeline';
import { type Command, Option } from 'commander';
import { type Context, withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { positive, templateOption } from '../options.ts';
import { overridesOf, type RecipeFlags, withOverrideOptions } from '../recipes/flags.ts';
import { REPORT_FILE, runWithReport, warningRecap } from '../run-report.ts';
import { showDownload, showEvents } from '../terminal/events.ts';
import { commandLine, formatDuration } from '../terminal/text.ts';
import { KINDS, type Kind, readContents } from '../train/contents.ts';
import { runInTime } from '../train/fit-to-time.ts';
import { contentsLines, scoreLines, splitLine } from '../train/lines.ts';
import { recipeFor } from '../train/recipe.ts';
import { quantizeToFit, savedSizes, sizesFor } from '../train/sizing.ts';
import { RECIPE_YAML, WrittenRecipe } from '../train/written-recipe.ts';

interface Options extends RecipeFlags {
  out: string;
  minutes?: number;
  as?: Kind;
  map?: string;
  encoding?: string;
  template?: string;
}

const LONGEST_PROMPT_SHOWN = 120;

async function train(base: string, file: string, options: Options, context: Context): Promise<void> {
  const { signal, progress, print, startRuntime } = context;
  const { out, map, encoding, template, minutes = Number.POSITIVE_INFINITY } = options;
  const reading = { map, encoding, signal, onDownload: showDownload(progress, file) };
  const contents = await readContents(file, reading, options.as);
  const { kind, prompt, hasImage } = contents;
  for (const line of contentsLines(file, contents)) progress.say(line);

  const recipeAt = (parameters: number): WrittenRecipe =>
    new WrittenRecipe(recipeFor(contents, { base, template, parameters, file, encoding }), overridesOf(options));
  const { recipe: first } = recipeAt(0);
  const runtime = await startRuntime(first.runtime);
  const asked = process.uptime();
  const { parameters, readsImages } = await runtime.describe(first.model.base, { signal });
  // A download is not counted.
  const end = 60 * minutes + process.uptime() - asked;

  const saved = await savedSizes(kind, out);
  const unsized = recipeAt(parameters).with(saved ?? { 'model.quantize': await quantizeToFit(first, runtime) });
  const planOf = ({ recipe }: WrittenRecipe) => planRun({ recipe, runtime, signal, onEvent: showEvents(progress) });
  const whole = await planOf(unsized);
  const sizes = saved ? {} : sizesFor(contents, unsized.recipe, whole, 60 * minutes);
  const written = unsized.with(sizes);
  const plan = 'eval.tasks' in sizes ? await planOf(written) : whole;
  progress.say(splitLine(plan));
  const { quantize } = written.recipe.model;
  if (quantize) progress.say(`The base is rounded to ${quantize} under the adapters.`);

  signal.addEventListener('abort', () => progress.say('Run the same command again to resume.'));
  const { summary, hasReport } = await runWithReport(out, progress, (onEvent) =>
    runInTime(written, {
      kind,
      runtime,
      out,
      signal,
      plan,
      end,
      onEvent,
    }),
  );
  const question = prompt && prompt.length <= LONGEST_PROMPT_SHOWN && /^[^-].*$/.test(prompt) ? [prompt] : [];
  print(summary, () => [
    '',
    ...scoreLines(summary),
    ...warningRecap(summary),
    '',
    `Trained in ${formatDuration(summary.trainSeconds)}, by the recipe in ${join(out, RECIPE_YAML)}.`,
    ...(summary.model.directory
      ? [`The model is in ${join(out, summary.model.directory)}, as a Hugging Face folder.`]
      : []),
    ...(hasReport ? [`Open ${join(out, REPORT_FILE)} for the charts, and the replies before and after.`] : []),
    '',
    'Try next:',
    commandLine('chat', '--model', out, ...(hasImage ? ['--image', 'FILE'] : []), ...question),
    readsImages
      ? commandLine('serve', '--model', out)
      : commandLine('export', out, '--format', 'onnx', '--out', `${out.replace(/\/+$/, '')}-onnx`),
  ]);
}

const HELP = `
Trains a model on one file, with no recipe. It says what the file holds, keeps some rows out, trains LoRA adapters on
the rest, and prints the score on the held-out rows before and after. Run the same command again to resume.

With --json it prints the run's \`summary.json\`.`;

export function trainCommand(program: Command): void {
  const command = program
    .command('train')
    .summary('train a model on one file, with no recipe; run it again to resume')
    .description(unwrapped(HELP))
    .argument('<model>', 'a Hugging Face folder, a name on the hub, an adapter or a run folder')
    .argument('<file>', 'labelled texts, conversations, pairs or problems, in CSV, TSV, JSONL, JSON or Parquet')
    .requiredOption('--out <dir>', 'the run folder')
    .option('--minutes <n>', 'end within about this time, by training less', positive)
    .addOption(new Option('--as <kind>', 'what the file holds (default: as it looks)').choices(KINDS))
    .option('--map <role=column,...>', 'which column holds what, such as prompt=Message,answer=Team')
    .addOption(templateOption())
    .option(
      '--encoding <name>',
      "the file's text encoding, such as shift_jis (default: UTF-8, UTF-16 or Windows-1252, as detected)",
    );

  withOverrideOptions(command).action((base: string, file: string, options: Options) =>
    withContext(command, (context) => train(base, file, options, context)),
  );
}
