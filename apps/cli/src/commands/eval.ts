import { EFFORTS, type Effort, InputError } from '@temperkit/core';
import { parseColumnMap } from '@temperkit/data';
import { evaluate, isRunFolder, type Recipe, readRun } from '@temperkit/pipeline';
import { type Command, Option } from 'commander';
import { withContext } from '../context.ts';
import {
  count,
  findModel,
  type ModelOptions,
  share,
  temperature,
  templateOption,
  whole,
  withModelOptions,
} from '../options.ts';
import { showEvents } from '../terminal/events.ts';
import { scoreTable } from '../terminal/scores.ts';

type Grading = Pick<Recipe['domains'][string], 'verifier' | 'pattern' | 'reward' | 'cluster'> & { map?: string };
type Sampling = Partial<Pick<Recipe['eval'], 'samples' | 'tasks' | 'temperature' | 'topP' | 'maxTokens' | 'greedy'>>;

interface Options extends ModelOptions, Grading, Sampling {
  data?: string;
  split?: 'test' | 'validation';
  effort?: Effort[];
  seed?: number;
}

/** The tasks of `--data`, or else those of the run. */
function domainsOf({ data, split = 'test', map, verifier, pattern, reward, cluster }: Options, recipe?: Recipe) {
  if (data !== undefined) {
    const checker = verifier ?? (reward ? undefined : pattern ? 'regex' : 'number');
    const columns = map === undefined ? undefined : parseColumnMap(map);
    return { tasks: { [split]: data, map: columns, verifier: checker, pattern, reward, cluster } };
  }
  if (!recipe) throw new InputError('Name a file of tasks with --data. Only a run folder has tasks of its own.');
  const [stray] = Object.entries({ map, verifier, pattern, reward, cluster }).find(([, value]) => value) ?? [];
  if (stray) throw new InputError(`--${stray} describes the file of --data. Pass that too, or leave both out.`);
  return recipe.domains;
}

export function evalCommand(program: Command): void {
  const command = withModelOptions(program.command('eval'))
    .description('score a model on a file of tasks')
    .option('--data <file>', "the tasks (default: the run's own)")
    .option('--map <role=column,...>', 'which column holds what, such as prompt=Question,answer=Result')
    .addOption(
      new Option('--verifier <name>', 'how replies are checked (default: number)').choices([
        'number',
        'exact',
        'regex',
      ]),
    )
    .option('--pattern <regex>', 'for the regex verifier')
    .addOption(
      new Option('--reward <file>', 'a file whose default export grades a reply').conflicts(['verifier', 'pattern']),
    )
    .option('--cluster <column>', 'a column that groups related tasks; intervals resample groups')
    .addOption(new Option('--split <name>', "which of the run's files (default: test)").choices(['test', 'validation']))
    .addOption(
      new Option('--effort <efforts...>', 'default: those that the checkpoint was trained for').choices(EFFORTS),
    )
    .addOption(templateOption())
    .option('--samples <n>', 'attempts at each task (default: 2)', count)
    .option('--tasks <n>', 'a seeded draw of this many tasks (default: all)', count)
    .option('--temperature <t>', 'default: 1', temperature)
    .option('--top-p <p>', 'default: 1', share)
    .option('--max-tokens <n>', 'the most tokens in an attempt (default: 256)', count)
    .option('--no-greedy', 'leave out the greedy score')
    .option('--seed <n>', 'default: 0', whole)
    .addHelpText('after', "\nWith a run folder as --model, the defaults are its recipe's.");

  command.action((options: Options) =>
    withContext(command, async ({ signal, progress, print, startRuntime }) => {
      const { name, base, checkpoint, efforts, template, templateVariables } = await findModel(options);
      const recipe = (await isRunFolder(options.model)) ? (await readRun(options.model)).recipe : undefined;
      const evals = await evaluate({
        domains: domainsOf(options, recipe),
        runtime: await startRuntime(options),
        name,
        base,
        checkpoint,
        template: options.template ?? template,
        templateVariables,
        split: options.split,
        efforts: options.effort ?? efforts,
        greedy: options.greedy,
        samples: options.samples ?? recipe?.eval.samples,
        tasks: options.tasks ?? recipe?.eval.tasks,
        temperature: options.temperature ?? recipe?.eval.temperature ?? recipe?.rollouts.temperature,
        topP: options.topP ?? recipe?.eval.topP,
        maxTokens: options.maxTokens ?? recipe?.eval.maxTokens ?? recipe?.rollouts.maxTokens,
        maxPromptTokens: recipe?.rollouts.maxPromptTokens,
        seed: options.seed ?? recipe?.seed,
        signal,
        onEvent: showEvents(progress),
      });
      print({ evals }, () => scoreTable(evals));
    }),
  );
}
