import { at, createRandom, shuffled, TemperkitError } from '@temperkit/core';
import { withDefaultSplit } from '@temperkit/data';
import { readPairs } from '@temperkit/pipeline/internal';
import { type Calibration, calibrate, calibrationTrials, type Share } from '@temperkit/reward-judge';
import type { Command } from 'commander';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import {
  type FileOptions,
  printEstimate,
  saySkipped,
  usageLines,
  watchBatch,
  withFileOptions,
} from '../judge/batch.ts';
import { openJudge } from '../judge/setup.ts';
import { count, whole } from '../options.ts';
import { table } from '../terminal/text.ts';

interface Options extends FileOptions {
  pairs?: number;
  padded?: number;
  seed: number;
}

const figure = (value: number | null): string => value?.toFixed(3) ?? '-';

function reportLines(report: Calibration): string[] {
  const row = (name: string, { rate, ci95, n }: Share) => [
    name,
    figure(rate),
    `[${ci95.map(figure).join(', ')}]`,
    `${n}`,
  ];
  const padded = Object.entries(report.padded).map(([kind, { winRate, wins, ties, losses, ungraded }]) => [
    kind,
    figure(winRate),
    ...[wins, ties, losses, ungraded].map(String),
  ]);
  const figures = [
    ['', 'value', '95% interval', 'n'],
    row('agreement with the labels', report.agreement),
    ['  with half for a tie', figure(report.halfCredit)],
    row('  where both name a winner', report.decided),
    ["  Cohen's kappa", figure(report.kappa)],
    row('ties, flips included', report.ties),
    row('order flips', report.flips),
    row('the first shown wins', report.firstWins),
    row('the longer wins', report.longerWins.judge),
    row('  by the labels', report.longerWins.labels),
  ];
  return [
    `Pairs: ${report.pairs}. Ungraded, and left out: ${report.ungraded}.`,
    ...(report.firstFailure ? [`The first failure: ${report.firstFailure}`] : []),
    '',
    ...table(figures, 1),
    '',
    ...table([['padded copy', 'win rate', 'wins', 'ties', 'losses', 'ungraded'], ...padded], 1),
    '',
  ];
}

const HELP = `
Measures how often a judge agrees with labelled pairs, and whether padding a response helps it to win.

A row is \`{ input, output_1, output_2, label }\`, with a label of 1, 2 or \`tie\`, or \`{ prompt, chosen, rejected
}\`. A \`criterion\` column replaces --criterion for its row. Each pair is judged in both orders, and counts as agreed
only if both give the label's verdict, so a judge that guesses gets 0.25. Intervals are Wilson's, at 95%. Ungraded
pairs are counted and left out, and no length limit applies.

With --json it prints \`{ pairs, ungraded, agreement, halfCredit, decided, kappa, ties, flips, firstWins, longerWins,
padded, skipped, usage }\`.`;

export function calibrateCommand(judge: Command): void {
  const command = withFileOptions(
    judge
      .command('calibrate')
      .summary("measure a judge against people's labels, and against padding")
      .description(unwrapped(HELP))
      .argument('<file>', 'rows of input, output_1, output_2 and label, or of prompt, chosen and rejected')
      .option('--pairs <n>', 'a seeded draw of the pairs (default: all)', count)
      .option('--padded <n>', 'how many of those are also set against a padded copy (default: all)', whole)
      .option('--seed <n>', 'the seed of the draw', whole, 0),
  );

  command.action((named: string, options: Options) =>
    withContext(command, async (context) => {
      const file = withDefaultSplit(named, 'test');
      const { pairs: all, skipped } = await readPairs(file, { ...options, signal: context.signal });
      saySkipped(file, skipped, context);
      // A larger draw begins with the smaller one, so it finds those replies in the cache.
      const pairs = shuffled(all, createRandom(options.seed)).slice(0, options.pairs);
      const design = { criterion: options.criterion, padded: options.padded };
      const trials = calibrationTrials(pairs, design);
      const { judge, usage } = await openJudge(options, context);
      const groups = trials.map(({ group }) => group);
      if (options.dryRun) return printEstimate(judge, groups, options, context);

      const places = trials.map(({ index, padding }) => ({ line: at(pairs, index).line, padding }));
      const report = await calibrate(judge, pairs, { ...design, ...watchBatch(places, options, context) });
      context.print({ ...report, skipped, usage: usage() }, () => [...reportLines(report), ...usageLines(usage())]);
      if (report.stopped) throw new TemperkitError(report.stopped);
      if (2 * report.ungraded > report.pairs) {
        throw new TemperkitError(`${report.ungraded} of ${report.pairs} pairs went ungraded. ${report.firstFailure}`);
      }
    }),
  );
}
