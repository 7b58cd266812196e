import { relative } from 'node:path';
import type { DataReport, JudgePlan, Plan } from '@temperkit/pipeline';
import { costNote, formatBytes, formatCount, formatDuration, table } from './text.ts';

const MOST_LISTED = 5;

function dropped({ file, limit, overLong, skipped }: DataReport): string[] {
  const name = relative('.', file);
  const more = overLong.length > MOST_LISTED ? ` and ${overLong.length - MOST_LISTED} more` : '';
  return [
    ...(overLong.length
      ? [`${name}: over ${limit} tokens at line ${overLong.slice(0, MOST_LISTED).join(', ')}${more}`]
      : []),
    ...skipped.slice(0, MOST_LISTED).map(({ line, reason }) => `${name} line ${line}: ${reason}`),
  ];
}

function judgeLines({ domain, calls, inputTokens, outputTokens, cost, inspects, baselineTokens }: JudgePlan): string[] {
  return [
    `domains.${domain}.judge: up to ${formatCount(calls)} calls, with about ${formatCount(inputTokens)} tokens in and ` +
      `${formatCount(outputTokens)} out${costNote(cost)}. ${inspects ? 'Inspections, retries' : 'Retries'} and thinking come on top.`,
    `  The cold start samples ${formatCount(baselineTokens)} tokens for it. The times above include neither.`,
  ];
}

export function planLines(plan: Plan): string[] {
  const { model, data, stages, warnings } = plan;
  const time = (seconds: number | null) => (seconds === null ? 'unknown' : formatDuration(seconds));
  const size = (bytes: number | null) => (bytes === null ? 'unknown' : formatBytes(bytes));
  const files = data.map(({ key, rows, tokens, overLong, skipped, heldOut }) => [
    key,
    ...[rows, tokens, overLong.length, skipped.length, heldOut].map(formatCount),
  ]);
  const work = [...stages, { ...plan.eval, id: 'evaluation', steps: 0, trainTokens: 0, contextTokens: 0 }].map(
    (stage) => [
      stage.id,
      ...[stage.steps, stage.trainTokens, stage.contextTokens, stage.sampleTokens, stage.scoreTokens].map((n) =>
        n ? formatCount(n) : '-',
      ),
      time(stage.seconds),
    ],
  );
  return [
    `${model.base}: ${model.architecture}, ${model.parameters > 0 ? `${formatCount(model.parameters)} parameters` : 'on a server'}`,
    '',
    ...table([['data', 'rows', 'tokens', 'over-long', 'skipped', 'held out'], ...files], 1),
    ...data.flatMap(dropped),
    '',
    ...table([['stage', 'steps', 'tokens trained', 'context', 'sampled', 'scored', 'time'], ...work], 1),
    ...(plan.finished.length > 0 ? [`Already finished: ${plan.finished.join(', ')}.`] : []),
    '',
    `Estimated memory ${size(plan.memoryBytes)}, disk ${size(plan.diskBytes)}, training time ${time(plan.trainSeconds)}, evaluation ${time(plan.eval.seconds)}.`,
    `${plan.agents.length > 0 ? 'A turn' : 'An attempt'} is taken to be ${formatCount(plan.attemptTokens)} tokens long.`,
    ...plan.agents.map(
      ({ domain, training, heldOut, turns }) =>
        `domains.${domain}: harnesses to draw from ${formatCount(training)}, held out ${formatCount(heldOut)}. An attempt is taken to be ${turns} turns.`,
    ),
    ...plan.synthesize.map(
      ({ domain, tasks, attempts }) =>
        `synthesize: ${formatCount(attempts)} attempts at ${formatCount(tasks)} tasks of domains.${domain}. Their time, and SFT on their rows, come on top.`,
    ),
    ...(plan.judges ?? []).flatMap(judgeLines),
    ...warnings.map((warning) => `warning: ${warning}`),
  ];
}
