import { resolve } from 'node:path';
import { InputError, type Task, TemperkitError } from '@temperkit/core';
import { readTasks, type Skipped, withDefaultSplit } from '@temperkit/data';
import type { FactoryEvent, FactoryOptions, FactoryReport } from '@temperkit/task-factory';
import { type Command, Option } from 'commander';
import { type Context, withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { count, repeated, whole } from '../options.ts';
import { formatCount, table } from '../terminal/text.ts';
import { openTaskModels, type TaskModelOptions, withTaskModelOptions } from './tasks-models.ts';

type Settings =
  'out' | 'kind' | 'count' | 'maxAttempts' | 'maxConcepts' | 'hops' | 'distractors' | 'concurrency' | 'seed';

interface Options extends Pick<FactoryOptions, Settings>, TaskModelOptions {
  documents?: string;
  encoding?: string;
  searxng?: string;
  topic?: string[];
  exclude?: string[];
  map?: string;
  sandbox?: 'virtual' | 'bubblewrap' | 'e2b';
}

function saySkipped(file: string, [first, ...others]: readonly Skipped[], { progress }: Context): void {
  if (first) progress.say(`${file}: ${others.length + 1} skipped. Line ${first.line}: ${first.reason}`);
}

async function evaluationOf({ exclude = [], map }: Options, context: Context): Promise<Task[]> {
  const sets: Task[][] = [];
  for (const file of exclude) {
    const { tasks, skipped } = await readTasks(withDefaultSplit(file, 'test'), { map, signal: context.signal });
    saySkipped(file, skipped, context);
    sets.push(tasks);
  }
  return sets.flat();
}

async function make(options: Options, context: Context): Promise<FactoryReport> {
  const { documents, encoding, searxng, topic, exclude, map, sandbox } = options;
  const { out, kind, count, maxAttempts, maxConcepts, hops, distractors, seed } = options;
  if (map !== undefined && !exclude) throw new InputError('--map needs --exclude.');
  const { makeTasks, readCorpus, searxngSearch } = await import('@temperkit/task-factory');
  const { signal, progress } = context;
  const corpus = documents === undefined ? undefined : await readCorpus(documents, { encoding, signal });
  saySkipped(documents ?? '', corpus?.skipped ?? [], context);
  const onEvent = (event: FactoryEvent) =>
    progress.show(
      event.type === 'graph'
        ? { label: 'concepts', done: event.concepts, total: event.maxConcepts, fleeting: true }
        : { label: 'tasks', done: event.kept, total: event.count, detail: `${formatCount(event.attempts)} attempts` },
    );
  return makeTasks({
    ...{ out, kind, count, maxAttempts, maxConcepts, hops, distractors, seed },
    ...(await openTaskModels(options, context)),
    documents: corpus?.documents,
    search: searxng === undefined ? undefined : searxngSearch({ url: searxng }),
    seeds: topic,
    evaluation: await evaluationOf(options, context),
    sandbox: { kind: sandbox },
    signal,
    onEvent,
  });
}

/** Questions on one passage must stay in one split. */
const clusterOf = (environment: string): string => (environment === 'search' ? ', cluster: sources' : '');

function reportLines({ graph, attempts, kept, rejected, files }: FactoryReport): string[] {
  const counts = Object.entries({ attempts, ...rejected, kept }).map(([name, n]) => [name, formatCount(n)]);
  return [
    ...(graph.concepts > 0
      ? [`Concepts: ${formatCount(graph.concepts)}. Edges: ${formatCount(graph.edges)}.`, '']
      : []),
    ...table(counts, 1),
    ...files.flatMap(({ environment, path }) => [
      '',
      "Under a recipe's domains:",
      `  ${environment}: { environment: ${environment}, train: ${JSON.stringify(resolve(path))}${clusterOf(environment)} }`,
    ]),
  ];
}

const HELP = `
Makes tasks from documents or topics, and keeps those that are proven to run. It prints the lines that add them to a
recipe. Run the same command again to resume.

With --json it prints \`{ graph, attempts, kept, rejected, files }\`.`;

export function tasksCommand(program: Command): void {
  const command = program
    .command('tasks')
    .summary('make tasks from documents or topics, and keep those that are proven to run')
    .description(unwrapped(HELP))
    .requiredOption('--out <dir>', 'a new folder, or one to resume')
    .addOption(
      new Option('--kind <kind>', 'the kind of task to make (default: search)').choices(['search', 'code', 'office']),
    )
    .option('--count <n>', 'tasks to keep', count, 100)
    .option('--documents <path>', 'a folder of Markdown and text, or a data file with a title and a text in each row')
    .option('--encoding <name>', 'the text encoding of the documents, unless it is UTF-8, UTF-16 or Windows-1252')
    .addOption(new Option('--searxng <url>', 'search the web through this server').conflicts('documents'))
    .option('--topic <text>', 'a seed of the concept graph; repeatable', repeated)
    .option('--exclude <file>', 'an evaluation set that no task may overlap; repeatable', repeated)
    .option('--map <role=column,...>', 'which column of the evaluation sets holds what')
    .option('--hops <n>', 'passages that a question rests on, 1 or 2 (default: 2)', count)
    .option('--distractors <n>', 'other passages given with a question (default: 10)', whole)
    .option(
      '--max-concepts <n>',
      'the most concepts in the graph (default: 100 with a writer, and 3,000 without)',
      count,
    )
    .option('--max-attempts <n>', 'the most tasks to draft (default: ten times --count)', count)
    .addOption(
      new Option('--sandbox <kind>', 'where code runs (default: virtual)').choices(['virtual', 'bubblewrap', 'e2b']),
    )
    .option('--concurrency <n>', 'drafts at once (default: 4, or 16 with a local model)', count)
    .option('--seed <n>', 'the seed of every random choice (default: 0)', whole);

  withTaskModelOptions(command).action((options: Options) =>
    withContext(command, async (context) => {
      const report = await make(options, context);
      context.print(report, () => reportLines(report));
      const { writer, kind = 'search', hops = 2 } = options;
      const hint = !writer && kind === 'search' && hops > 1 ? ' A small collection yields more with --hops 1.' : '';
      const why = `${resolve(options.out, 'journal.jsonl')} says why each attempt failed.${hint}`;
      if (report.kept === 0) throw new TemperkitError(`No task was kept. ${why}`);
      if (report.kept < (options.count ?? 0))
        context.progress.say(`The attempts ran out: raise --max-attempts. ${why}`);
    }),
  );
}
