import type { Message } from '@temperkit/core';
import { type DataRow, readRows } from '@temperkit/data';
import type { Command } from 'commander';
import { withContext } from '../context.ts';
import { whole } from '../options.ts';
import { formatCount } from '../terminal/text.ts';

const LONGEST_FIELD = 400;
const MOST_SKIPPED = 20;

function field(name: string, text: string): string {
  const shown = text.length > LONGEST_FIELD ? `${text.slice(0, LONGEST_FIELD)}… (${text.length} characters)` : text;
  return `  ${name.padEnd(10)}${shown.replaceAll('\n', `\n${' '.repeat(12)}`)}`;
}

function messageLines(message: Message): string[] {
  if (message.role !== 'assistant') return [field(message.role, message.content)];
  const { reasoning_content: thinking, tool_calls: calls = [], content } = message;
  return [
    ...(thinking ? [field('thinking', thinking)] : []),
    field('assistant', content),
    ...calls.map((call) => field('calls', `${call.function.name} ${call.function.arguments}`)),
  ];
}

function rowLines({ line, messages, answer }: DataRow): string[] {
  return [
    `line ${line}`,
    ...messages.flatMap(messageLines),
    ...(answer === undefined ? [] : [field('answer', answer)]),
    '',
  ];
}

export function dataCommand(program: Command): void {
  const command = program
    .command('data')
    .description('look at data files')
    .command('inspect')
    .description('show how a file is read, and which rows are skipped')
    .argument('<file>', 'JSONL, JSON, CSV, TSV or Parquet')
    .option('--map <role=column,...>', 'which column holds what, such as prompt=Question,answer=Result')
    .option('--encoding <name>', 'such as shift_jis; UTF-8, UTF-16 and Windows-1252 are recognised')
    .option('--show <n>', 'rows to print; --json gives them all', whole, 3);

  command.action((file: string, { map, encoding, show }: { map?: string; encoding?: string; show: number }) =>
    withContext(command, async ({ signal, print }) => {
      const { rows, skipped } = await readRows(file, { map, encoding, signal });
      const answered = rows.filter(({ answer }) => answer !== undefined).length;
      print({ rows, skipped }, () => [
        ...rows.slice(0, show).flatMap(rowLines),
        `Rows: ${formatCount(rows.length)}. With an answer: ${formatCount(answered)}. Skipped: ${formatCount(skipped.length)}.`,
        ...skipped.slice(0, MOST_SKIPPED).map(({ line, reason }) => `  line ${line}: ${reason}`),
        ...(skipped.length > MOST_SKIPPED ? ['  --json lists the rest.'] : []),
      ]);
    }),
  );
}
