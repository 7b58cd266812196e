/** What a report says of any run: its own, or one that it is compared with. */
import { basename, isAbsolute, resolve } from 'node:path';
import { describeGain, diagnoseStage, gainsOf, type Recipe, type Summary } from '@temperkit/pipeline';
import { readDiagnoses, readMetrics, readStages, readStatus, readWarnings } from '@temperkit/trainer';
import type { Overview, Result, Warning } from './report.ts';
import { linesByStage, stageOf, stagesInFormat1 } from './stages.ts';

/** A report gets passed around, and its author's folders are nobody's business. */
const withoutFolders = (text: string): string => text.replace(/(?<=^|[\s("'])(?:file:\/\/)?\/(?:[^/\n:,]+\/)+/g, '');

function headlinesOf(summary: Summary): string[] {
  const gains = gainsOf(summary).map(describeGain);
  if (gains.length > 0) return gains;
  return summary.stages.flatMap(({ id, validation: { start, best } = {} }) =>
    start?.loss === undefined || best?.loss === undefined
      ? []
      : `In ${id} the loss on held-out rows went from ${start.loss.toFixed(3)} to ${best.loss.toFixed(3)}. The checkpoint was chosen on them.`,
  );
}

const resultOf = (summary: Summary): Result => ({
  seconds: summary.seconds,
  maxLogprobGap: summary.maxLogprobGap,
  comparedTokens: summary.comparedTokens,
  headlines: headlinesOf(summary),
  scores: summary.evals,
  agreements: summary.judges?.flatMap(({ domain, calibration }) =>
    calibration ? { domain, ...calibration.agreement } : [],
  ),
  drafts: summary.drafts,
});

export async function readOverview(directory: string, recipe: Recipe, summary: Summary | undefined): Promise<Overview> {
  const { error, ...status } = await readStatus(directory);
  const lines = await readMetrics(directory);
  const stages = linesByStage(lines, (await readStages(directory)) ?? stagesInFormat1(lines, recipe));
  const warnings: Warning[] = [
    // The run itself diagnoses a stage only at its end.
    ...stages.flatMap(({ stage, lines }) => diagnoseStage(stage, lines)),
    ...(await readDiagnoses(directory)),
    ...(await readWarnings(directory)).map((message) => ({ message })),
  ];
  const { base } = recipe.model;
  return {
    name: basename(resolve(directory)),
    base: isAbsolute(base) ? basename(base) : base,
    seed: recipe.seed,
    status: { ...status, error: error && withoutFolders(error) },
    result: summary && resultOf(summary),
    warnings: warnings
      .filter(({ message }, index) => warnings.findIndex((each) => each.message === message) === index)
      .map((warning) => ({ ...warning, message: withoutFolders(warning.message) })),
    stages: stages.map(({ stage, lines }) => stageOf(stage, lines)),
  };
}
