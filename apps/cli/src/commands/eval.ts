import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { EFFORTS, type Effort, InputError, jsonLines } from '@temperkit/core';
import {
  type EvaluateOptions,
  evaluate,
  isRunFolder,
  loadRecipe,
  type Recipe,
  readRun,
  type Transcript,
} from '@temperkit/pipeline';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import {
  count,
  type DraftFlags,
  draftOf,
  findModel,
  type ModelOptions,
  quantizeOption,
  share,
  splitImagesOption,
  temperature,
  templateOption,
  whole,
  withDraftOptions,
  withModelOptions,
} from '../options.ts';
import { showEvents } from '../terminal/events.ts';
import { scoreTable } from '../terminal/scores.ts';
import { type TaskOptions, tasksOf } from './eval-tasks.ts';

type Sampling = Partial<Pick<Recipe['eval'], 'samples' | 'tasks' | 'temperature' | 'topP' | 'maxTokens' | 'greedy'>>;

interface Options extends ModelOptions, DraftFlags, TaskOptions, Sampling {
  recipe?: string;
  effort?: Effort[];
  seed?: number;
  by?: string;
  greedyOnly?: boolean;
  transcripts?: string;
}

async function recipeOf({ recipe, model }: Options): Promise<Recipe | undefined> {
  if (recipe) return loadRecipe(recipe);
  return (await isRunFolder(model)) ? (await readRun(model)).recipe : undefined;
}

/** What a run's judges score against. */
async function coldStartOf({ model }: Options): Promise<EvaluateOptions['coldStart']> {
  if (!(await isRunFolder(model))) return undefined;
  const { recipe, checkpoints } = await readRun(model);
  const { temperature, maxTokens } = recipe.rollouts;
  return { checkpoint: checkpoints.find(({ name }) => name === 'cold-start')?.checkpoint, temperature, maxTokens };
}

/** Nothing is created until the first attempt is graded, so a command that is refused can be run again. */
function transcriptFile(file: string): (transcript: Transcript) => void {
  if (existsSync(file)) throw new InputError(`--transcripts: ${file} exists. Remove it, or name another file.`);
  mkdirSync(dirname(file), { recursive: true });
  return (transcript) => appendFileSync(file, jsonLines([{ formatVersion: 1, ...transcript }]));
}

const HELP = `
Scores a model on a file of tasks, and prints sampled and greedy scores with 95% intervals.

With --recipe, or a run folder as --model, the tasks and the defaults are that recipe's. A file given with --data
takes the grader or environment, and the \`harness\`, \`sandbox\`, \`map\` and \`budgeted\` of the recipe's only
domain, unless a flag replaces them. If the recipe has several domains, name the grader.

With --json it prints \`{ evals }\`, shaped as in a run's \`summary.json\`.`;

export function evalCommand(program: Command): void {
  const command = withDraftOptions(withModelOptions(program.command('eval').addOption(quantizeOption())))
    .summary('score a model on a file of tasks')
    .description(unwrapped(HELP))
    .option('--data <file>', "the tasks: a file, or hf://datasets/OWNER/NAME (default: the run's own)")
    .option('--recipe <file>', "take the domains and the defaults from this recipe (default: the run's)")
    .option('--map <role=column,...>', 'which column holds what, such as prompt=Question,answer=Result')
    .addOption(
      new Option('--verifier <name>', 'how replies are checked (default: as in the run, or number)').choices([
        'number',
        'exact',
        'choice',
        'regex',
      ]),
    )
    .option('--pattern <regex>', 'the regular expression of the regex verifier')
    .addOption(
      new Option('--reward <file>', 'a file whose default export grades a reply').conflicts(['verifier', 'pattern']),
    )
    .option('--cluster <column>', 'a column that groups related tasks; intervals resample groups')
    .addOption(
      new Option(
        '--split <name>',
        "which of the run's files, or which split of a data set (default: the run's eval.split, or test)",
      ).choices(['test', 'validation']),
    )
    .addOption(
      new Option(
        '--effort <efforts...>',
        'the efforts to score, each apart (default: those that the checkpoint was trained for)',
      ).choices(EFFORTS),
    )
    .addOption(templateOption())
    .addOption(splitImagesOption())
    .option('--samples <n>', 'attempts at each task (default: 2)', count)
    .option('--tasks <n>', 'a seeded draw of this many tasks (default: all)', count)
    .option('--temperature <t>', 'the sampling temperature (default: 1)', temperature)
    .option('--top-p <p>', 'sample only from the likeliest tokens that have this much probability (default: 1)', share)
    .option('--max-tokens <n>', 'the most tokens in an attempt (default: 1024)', count)
    .option('--no-greedy', 'leave out the greedy score')
    .addOption(new Option('--greedy-only', 'leave out the sampled score').conflicts(['greedy', 'samples']))
    .option('--by <column>', 'also give the score for each value of this column, or of answer')
    .option(
      '--transcripts <file>',
      "write every attempt to this new JSON Lines file: its messages and reward, and its task's answer and metadata",
    )
    .option('--seed <n>', 'the seed of sampling and of --tasks (default: 0)', whole);

  command.action((options: Options) =>
    withContext(command, async ({ signal, progress, print, startRuntime }) => {
      const { name, base, checkpoint, qat, quantize, draft, efforts, ...chat } = await findModel(options);
      const recipe = await recipeOf(options);
      const transcripts = options.transcripts === undefined ? undefined : transcriptFile(options.transcripts);
      const evals = await evaluate({
        ...tasksOf(options, recipe),
        runtime: await startRuntime(options),
        name,
        base,
        checkpoint,
        qat,
        quantize,
        draft: draftOf(options, draft),
        ...chat,
        template: options.template ?? chat.template,
        splitImages: options.splitImages ?? chat.splitImages,
        efforts: options.effort ?? efforts,
        greedy:
          options.greedyOnly || (options.greedy && !options.samples && recipe?.eval.greedy === 'only')
            ? 'only'
            : options.greedy,
        by: options.by ?? (options.data ? undefined : recipe?.eval.by),
        samples: options.samples ?? recipe?.eval.samples,
        tasks: options.tasks ?? recipe?.eval.tasks,
        temperature: options.temperature ?? recipe?.eval.temperature ?? recipe?.rollouts.temperature,
        topP: options.topP ?? recipe?.eval.topP,
        maxTokens: options.maxTokens ?? recipe?.eval.maxTokens ?? recipe?.rollouts.maxTokens,
        coldStart: await coldStartOf(options),
        maxPromptTokens: recipe?.rollouts.maxPromptTokens,
        seed: options.seed ?? recipe?.seed,
        signal,
        onEvent: showEvents(progress),
        onTranscript: transcripts,
      });
      print({ evals }, () => scoreTable(evals));
    }),
  );
}
