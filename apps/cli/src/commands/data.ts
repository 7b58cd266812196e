import { once } from 'node:events';
import { type ChatFormat, loadChatFormat } from '@temperkit/chat';
import { InputError, type Message, partsOf } from '@temperkit/core';
import { type DataRow, type Skipped, streamRows } from '@temperkit/data';
import { chatOptionsOf, isRunFolder } from '@temperkit/pipeline';
import type { Command } from 'commander';
import { type Context, withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { findModel, type ModelOptions, templateOption, whole } from '../options.ts';
import { showDownload } from '../terminal/events.ts';
import { formatCount } from '../terminal/text.ts';
import { renderedLines, renderRows } from './data-rendered.ts';

const LONGEST_FIELD = 400;
const MOST_SKIPPED = 20;
/** Characters of JSON that are written at once, so that an ordinary file which fails prints no half of a value. */
const HELD_BACK = 2 ** 23;

function field(name: string, text: string): string {
  const shown = text.length > LONGEST_FIELD ? `${text.slice(0, LONGEST_FIELD)}… (${text.length} characters)` : text;
  return `  ${name.padEnd(10)}${shown.replaceAll('\n', `\n${' '.repeat(12)}`)}`;
}

function messageLines(message: Message): string[] {
  if (message.role !== 'assistant') {
    const parts = partsOf(message).map((part) =>
      typeof part === 'string' ? part : `[image, ${part.width} × ${part.height}]`,
    );
    return [field(message.role, parts.join(''))];
  }
  const { reasoning_content: thinking, tool_calls: calls = [], content } = message;
  return [
    ...(thinking ? [field('thinking', thinking)] : []),
    field('assistant', content),
    ...(message.weight === 0 ? [field('', '(not trained)')] : []),
    ...calls.map((call) => field('calls', `${call.function.name} ${call.function.arguments}`)),
  ];
}

function rowLines({ line, messages, answer, metadata }: DataRow): string[] {
  const tools = Array.isArray(metadata?.tools) ? metadata.tools.flatMap((tool) => tool?.function?.name ?? []) : [];
  return [
    `line ${line}`,
    ...(tools.length > 0 ? [field('tools', tools.join(', '))] : []),
    ...messages.flatMap(messageLines),
    ...(answer === undefined ? [] : [field('answer', answer)]),
    '',
  ];
}

function isUntrained({ messages }: DataRow): boolean {
  const replies = messages.filter((message) => message.role === 'assistant');
  return replies.length > 0 && replies.every(({ weight }) => weight === 0);
}

type Rows = AsyncIterable<DataRow | Skipped>;

async function printJson(items: Rows, unused: readonly string[]): Promise<void> {
  const skipped: Skipped[] = [];
  let [text, comma] = ['{"rows":[', ''];
  for await (const item of items) {
    if ('reason' in item) {
      skipped.push(item);
      continue;
    }
    [text, comma] = [text + comma + JSON.stringify(item), ','];
    if (text.length < HELD_BACK) continue;
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
    text = '';
  }
  process.stdout.write(`${text}],"skipped":${JSON.stringify(skipped)},"unused":${JSON.stringify(unused)}}\n`);
}

async function summarize(items: Rows, unused: readonly string[], show: number): Promise<string[]> {
  const [shown, reasons]: [string[], string[]] = [[], []];
  let [rows, answered, untrained, skipped] = [0, 0, 0, 0];
  for await (const item of items) {
    if (!('reason' in item)) {
      if (rows++ < show) shown.push(...rowLines(item));
      if (item.answer !== undefined) answered++;
      if (isUntrained(item)) untrained++;
    } else if (skipped++ < MOST_SKIPPED) {
      reasons.push(`  line ${item.line}: ${item.reason}`);
    }
  }
  return [
    ...shown,
    `Rows: ${formatCount(rows)}. With an answer: ${formatCount(answered)}. Skipped: ${formatCount(skipped)}.`,
    ...reasons,
    ...(skipped > MOST_SKIPPED ? ['  --json lists the rest.'] : []),
    ...(untrained > 0 ? [`Left out of SFT, as marked not to be trained: ${formatCount(untrained)}.`] : []),
    ...(unused.length > 0
      ? [`Not used: ${unused.join(', ')}. Only a reward or an environment can read a spare column.`]
      : []),
  ];
}

interface Options extends Partial<Pick<ModelOptions, 'model' | 'template'>> {
  map?: string;
  encoding?: string;
  show: number;
}

/** A run's own format, or that of a new run from this model. */
async function formatOf(options: ModelOptions, { signal, startRuntime }: Context): Promise<ChatFormat> {
  const saved = await findModel(options);
  const { directory } = await (await startRuntime(options)).describe(saved.base, { signal });
  const toolDeclaration = (await isRunFolder(options.model)) ? saved.toolDeclaration : 'short';
  const chat = chatOptionsOf({ ...saved, toolDeclaration, template: options.template ?? saved.template });
  return loadChatFormat(directory, { ...chat, addMarkers: true });
}

const HELP = `
Reads a file as training would. It prints the first rows, why any rows were skipped, and the columns and message keys
that nothing reads.

With --model, trained tokens stand between \`⟦\` and \`⟧\`, and the whole file is held in memory.

With --json it prints \`{ rows: [{ messages, answer?, line }], skipped: [{ line, reason }], unused }\`. With --model
each row also has \`tokens\`, \`trainedTokens\` and \`spans\`.`;

export function dataCommand(program: Command): void {
  const command = program
    .command('data')
    .description('look at data files')
    .command('inspect')
    .summary('show how a file is read, and which rows are skipped')
    .description(unwrapped(HELP))
    .argument('<file>', 'JSONL, JSON, CSV, TSV or Parquet, or hf://datasets/OWNER/NAME')
    .option(
      '--map <role=column,...>',
      'which column holds what, such as prompt=Body+Question,answer=Result, where + joins columns',
    )
    .option(
      '--encoding <name>',
      "the file's text encoding, such as shift_jis (default: UTF-8, UTF-16 or Windows-1252, as detected)",
    )
    .option('--model <model>', 'show rows as SFT would train this model on them, with their tokens counted')
    .addOption(templateOption())
    .option('--show <n>', 'rows to print; --json gives them all', whole, 3);

  command.action((file: string, options: Options) =>
    withContext(command, async (context) => {
      const { json, signal, progress, print } = context;
      const { model, template, map, encoding, show } = options;
      const reading = { map, encoding, signal, onDownload: showDownload(progress, file) };
      if (model !== undefined) {
        const read = await renderRows(file, await formatOf({ model, template }, context), reading);
        const reasons = read.skipped.slice(0, MOST_SKIPPED).map(({ line, reason }) => `  line ${line}: ${reason}`);
        return print(read, () => [
          ...renderedLines(read.rows, show),
          `Skipped: ${formatCount(read.skipped.length)}.`,
          ...reasons,
        ]);
      }
      if (template !== undefined) throw new InputError('--template needs --model, whose tokenizer it uses.');
      const unused: string[] = [];
      const items = streamRows(file, { ...reading, onUnused: (name) => unused.push(name) });
      if (json) return printJson(items, unused);
      const lines = await summarize(items, unused, show);
      print(undefined, () => lines);
    }),
  );
}
