import { writeFile } from 'node:fs/promises';
import { InputError, jsonLines, messageOf } from '@temperkit/core';
import type { ReadOptions } from '@temperkit/data';
import { readPairs } from '@temperkit/pipeline/internal';
import { choiceConversations } from '@temperkit/reward-judge';
import type { Command } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { saySkipped, withRowOptions } from '../judge/batch.ts';
import { formatCount } from '../terminal/text.ts';

interface Options extends Omit<ReadOptions, 'signal'> {
  out: string;
  criterion?: string;
}

const HELP = `
Writes each labelled pair as two conversations of the \`choice\` protocol, one for each order. Ties are left out.
Train a judge on them as \`sft.data\`, and calibrate it on other pairs.

With --json it prints \`{ rows, ties, skipped }\`.`;

export function judgeRowsCommand(judge: Command): void {
  const command = withRowOptions(
    judge
      .command('rows')
      .summary('write labelled pairs as SFT rows, which train a model for --protocol choice')
      .description(unwrapped(HELP))
      .argument('<file>', 'pairs, as for calibrate')
      .requiredOption('--out <file>', 'a new JSONL file'),
  );

  command.action((file: string, options: Options) =>
    withContext(command, async (context) => {
      const { out, criterion } = options;
      const { pairs, skipped } = await readPairs(file, { ...options, signal: context.signal });
      saySkipped(file, skipped, context);
      const rows = pairs
        .flatMap((pair) => choiceConversations({ criterion, ...pair }))
        .map((messages) => ({ messages }));
      if (rows.length === 0) throw new InputError(`${file} has no pair with a winner.`);
      await writeFile(out, jsonLines(rows), { flag: 'wx' }).catch((cause: unknown) => {
        throw new InputError(`--out needs a new file in a folder that exists: ${messageOf(cause)}.`, { cause });
      });
      const ties = pairs.length - rows.length / 2;
      context.print({ rows: rows.length, ties, skipped }, () => [
        `Wrote ${formatCount(rows.length)} rows to ${out}, two for each pair. Ties, which are left out: ${formatCount(ties)}.`,
      ]);
    }),
  );
}
