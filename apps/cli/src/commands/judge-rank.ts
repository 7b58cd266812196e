import { at, type Reward, TemperkitError } from '@temperkit/core';
import { gradeGroups } from '@temperkit/reward-judge';
import { type Command, Option } from 'commander';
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
import { readGroups } from '../judge/files.ts';
import { openJudge } from '../judge/setup.ts';
import { positive } from '../options.ts';

const SHOWN_CHARS = 80;

/** The graded candidates' places in their group, best first. */
function rankingOf(rewards: readonly Reward[]): number[] {
  const graded = rewards.flatMap((reward, index) => (reward === null ? [] : { reward, index }));
  return graded.sort((a, b) => b.reward - a.reward).map(({ index }) => index);
}

function excerpt(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > SHOWN_CHARS ? `${line.slice(0, SHOWN_CHARS)}…` : line;
}

const HELP = `
Has a judge compare each prompt's candidates, and ranks them by their win rates.

A row has a prompt, and a \`candidates\` list or the columns \`output_1\`, \`output_2\` and so on. Rows with one
\`completion\` each are grouped by their prompt. \`criterion\`, \`reference\` (or \`answer\`), \`base_length\` and
\`base_tokens\` are optional columns.

With --json it prints \`{ groups: [{ line, id?, rewards, ranking, flipRate, failure? }], skipped, usage, stopped? }\`.`;

export function rankCommand(judge: Command): void {
  const command = withFileOptions(
    judge
      .command('rank')
      .summary("rank each prompt's candidates by their win rates")
      .description(unwrapped(HELP))
      .argument('<file>', 'rows of a prompt and its candidates, or of a prompt and one completion')
      .option(
        '--base-length <n>',
        'the length that --sigma multiplies, in characters unless the candidates are { text, length }',
        positive,
      )
      .addOption(
        new Option('--base-tokens <n>', 'the same in tokens, for candidates that are { text, tokens }')
          .argParser(positive)
          .conflicts('baseLength'),
      ),
  );

  command.action((file: string, options: FileOptions & { baseLength?: number; baseTokens?: number }) =>
    withContext(command, async (context) => {
      const { groups: filed, skipped } = await readGroups(file, { ...options, signal: context.signal });
      saySkipped(file, skipped, context);
      const groups = filed.map(({ group }) => group);
      const { judge, usage } = await openJudge(options, context);
      if (options.dryRun) return printEstimate(judge, groups, options, context);

      const places = filed.map(({ line, id }) => ({ line, id }));
      const { judgments, stopped } = await gradeGroups(judge, groups, watchBatch(places, options, context));
      const results = judgments.map((judgment, index) => {
        const rewards = judgment?.rewards ?? at(groups, index).candidates.map(() => null);
        const failure = judgment ? judgment.failure?.reason : 'Not reached.';
        return {
          ...at(places, index),
          rewards,
          ranking: rankingOf(rewards),
          flipRate: judgment?.flipRate ?? null,
          failure,
        };
      });
      context.print({ groups: results, skipped, usage: usage(), stopped }, () => [
        ...results.flatMap(({ line, id, rewards, ranking, failure }, index) => [
          [`line ${line}`, id, failure].filter(Boolean).join('  '),
          ...[...new Set([...ranking, ...rewards.keys()])].map((place) => {
            const candidate = at(at(groups, index).candidates, place);
            const text = typeof candidate === 'string' ? candidate : candidate.text;
            return `  ${rewards[place]?.toFixed(3) ?? '    -'}  #${place + 1}  ${excerpt(text)}`;
          }),
          '',
        ]),
        ...usageLines(usage()),
      ]);
      if (stopped) throw new TemperkitError(stopped);
      const failed = results.filter(({ failure }) => failure);
      if (2 * failed.length > results.length) {
        throw new TemperkitError(`${failed.length} of ${results.length} groups went ungraded. ${failed[0]?.failure}`);
      }
    }),
  );
}
