import { join } from 'node:path';
import { InputError } from '@temperkit/core';
import {
  describeGain,
  findCheckpoint,
  gainsOf,
  type JudgeUsage,
  planRun,
  runRecipe,
  type Summary,
} from '@temperkit/pipeline';
import type { Command } from 'commander';
import { type ClusterFlags, clusterOf, withClusterOptions } from '../cluster.ts';
import { withContext } from '../context.ts';
import { unwrapped } from '../help.ts';
import { untilInterrupted } from '../interrupts.ts';
import { usageLines } from '../judge/batch.ts';
import { repeated } from '../options.ts';
import { type RecipeFlags, recipeOf, withRecipeOptions } from '../recipes/flags.ts';
import { REPORT_FILE, runWithReport, warningRecap } from '../run-report.ts';
import { showEvents } from '../terminal/events.ts';
import { planLines } from '../terminal/plan.ts';
import { scoreTable } from '../terminal/scores.ts';
import { commandLine, formatDuration } from '../terminal/text.ts';

interface Options extends RecipeFlags, ClusterFlags {
  out?: string;
  spreadExperts?: boolean;
  redo?: string[];
  dryRun?: boolean;
}

function agreementLines({ calibration }: JudgeUsage): string[] {
  if (!calibration) return [];
  const { rate, ci95, n } = calibration.agreement;
  const interval = ci95.map((end) => end.toFixed(2)).join(', ');
  return [
    `It agrees with ${rate?.toFixed(2) ?? 'none'} [${interval}] of ${n} labelled pairs, and left ${calibration.ungraded} ungraded.`,
  ];
}

function summaryLines(
  summary: Summary,
  efforts: readonly string[],
  out: string,
  prompt: string | undefined,
  hasReport: boolean,
): string[] {
  const { evals, comparisons, trainSeconds, evalSeconds, model } = summary;
  const name = /^(student|cold-start|expert-)/.test(model.name) ? model.name : 'model';
  const chat = (...flags: string[]) => commandLine('chat', '--model', out, ...flags, ...(prompt ? [prompt] : []));
  return [
    ...(evals.length > 0 ? ['', ...scoreTable(evals, comparisons)] : []),
    ...gainsOf(summary).flatMap((gain) => ['', describeGain(gain)]),
    ...warningRecap(summary),
    '',
    `Trained in ${formatDuration(trainSeconds)} and evaluated in ${formatDuration(evalSeconds)}.`,
    ...(summary.judges ?? []).flatMap((usage) =>
      [...agreementLines(usage), ...usageLines(usage)].map((line) => `The judge of ${usage.domain}. ${line}`),
    ),
    ...(model.directory ? [`The ${name} is in ${join(out, model.directory)}, as a Hugging Face folder.`] : []),
    ...(hasReport ? [`Open ${join(out, REPORT_FILE)} for the charts, the replies and the attempts.`] : []),
    '',
    'Try next:',
    ...(efforts.length > 0 ? efforts.map((effort) => chat('--effort', effort)) : [chat()]),
    ...(evals.length > 0 ? [commandLine('eval', '--model', out, '--samples', '8')] : []),
    ...(prompt ? [commandLine('init', 'my-project')] : []),
  ];
}

const HELP = `
Trains as a recipe says. Run the same command again to resume. On a finished run it prints the results again.

With --json it prints the run's \`summary.json\`, or with --dry-run the plan.`;

export function runCommand(program: Command): void {
  const command = program
    .command('run')
    .summary('train as a recipe says; run it again to resume')
    .description(unwrapped(HELP))
    .option('--out <dir>', 'the run folder, which is required except with --dry-run')
    .option(
      '--redo <stage>',
      'forget this stage and all that depends on it, and train them again; repeatable',
      repeated,
    )
    .option('--spread-experts', 'with --cluster: train each expert on a worker, and the domains side by side')
    .option('--dry-run', 'check everything, and print tokens, memory and time instead of training');

  withClusterOptions(withRecipeOptions(command)).action((name: string, options: Options) =>
    withContext(command, async ({ signal, progress, print, startRuntime }) => {
      const { out, redo, dryRun, spreadExperts } = options;
      if (!out && !dryRun) throw new InputError('Name a folder for the run with --out, such as --out runs/first.');
      if (spreadExperts && !options.cluster) throw new InputError('--spread-experts needs --cluster.');
      const { recipe, examplePrompt } = await Promise.race([recipeOf(name, options), untilInterrupted(signal)]);
      const runtime = await startRuntime(recipe.runtime);
      if (dryRun || !out) {
        const plan = await planRun({ recipe, runtime, out, redo, signal, onEvent: showEvents(progress) });
        return print(plan, () => planLines(plan));
      }
      signal.addEventListener('abort', () =>
        progress.say(`Run the same command again to resume${redo ? ', without --redo' : ''}.`),
      );
      // Once the run has begun, the cluster's warnings are its own.
      const cluster = clusterOf(options, progress);
      let warn = cluster.onWarning;
      const onStart = (own: typeof warn): void => {
        warn = own;
      };
      const dispatcher = options.cluster
        ? await (await import('@temperkit/cluster')).connectCluster({
            ...cluster,
            onWarning: (message) => warn?.(message),
          })
        : undefined;
      const { summary, hasReport } = await runWithReport(out, progress, (onEvent) =>
        runRecipe({ recipe, runtime, out, redo, signal, onEvent, onStart, dispatcher, spreadExperts }).finally(() =>
          dispatcher?.close(),
        ),
      );
      const { efforts } = await findCheckpoint(out, summary.model.name);
      print(summary, () => summaryLines(summary, efforts, out, examplePrompt, hasReport));
    }),
  );
}
