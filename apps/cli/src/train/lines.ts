/** What `train` says of a file, and of the result. */
import { basename } from 'node:path';
import { sum } from '@temperkit/core';
import type { Plan, Summary } from '@temperkit/pipeline';
import { formatCount } from '../terminal/text.ts';
import type { Contents } from './contents.ts';

const MOST_LABELS_SHOWN = 6;
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function labelLines({ answers: { labels, filled } }: Contents): string[] {
  if (!labels) return [];
  const shown = labels.slice(0, MOST_LABELS_SHOWN).map(([label, count]) => `${label} ${percent(count / filled)}`);
  return [`  ${labels.length} labels: ${shown.join(', ')}${labels.length > shown.length ? ', …' : ''}`];
}

export function contentsLines(file: string, contents: Contents): string[] {
  const { kind, rows, map, verifier } = contents;
  const checked = { number: 'numbers', choice: 'letters of options', exact: 'matched exactly' }[verifier];
  const what = {
    labels: 'labelled texts. SFT will teach the model to reply to a text with its label',
    conversations: 'conversations. SFT will teach the model their replies',
    pairs: 'pairs of a chosen and a rejected reply. DPO will teach the model to prefer the chosen',
    problems: `problems whose answers are ${checked}. RL will reward the model's right attempts`,
  }[kind];
  const columns = Object.entries(map).flatMap(([role, column]) => (column ? `${role} "${column}"` : []));
  return [
    `${basename(file)} holds ${formatCount(rows)} ${what}.`,
    ...(columns.length > 0 ? [`  Columns: ${columns.join(', ')}`] : []),
    ...(kind === 'labels' ? labelLines(contents) : []),
  ];
}

export function splitLine({ data }: Plan): string {
  const rowsIn = (keys: RegExp): string => formatCount(sum(data.map(({ key, rows }) => (keys.test(key) ? rows : 0))));
  return `Training on ${rowsIn(/\.(data|train)$/)} rows, and holding out ${rowsIn(/\.(validation|test)$/)}.`;
}

/** The score before and after. */
export function scoreLines({ evals, stages, data }: Summary): string[] {
  const [before, after] = [
    evals.find(({ model }) => model === 'base'),
    evals.findLast(({ model }) => model !== 'base'),
  ];
  if (before && after) {
    const interval = after.ci95.map(percent).join(' to ');
    const scores = `${percent(before.score)} before, ${percent(after.score)} after (95% interval ${interval})`;
    const hasGained = after.ci95[0] > before.score;
    return [
      `Accuracy on ${formatCount(after.n)} held-out rows: ${scores}.`,
      ...(hasGained ? [] : ['That is no clear gain. More time, more rows or a larger model may give one.']),
    ];
  }
  const { start, best } = stages.at(-1)?.validation ?? {};
  if (start?.loss === undefined || best?.loss === undefined) return [];
  const rows = formatCount(data.find(({ key }) => key.endsWith('.validation'))?.rows ?? 0);
  return [
    `Loss on ${rows} held-out rows: ${start.loss.toFixed(3)} before, ${best.loss.toFixed(3)} after. The checkpoint was chosen on them.`,
    ...(best.accuracy
      ? [`In ${percent(best.accuracy)} of them, the chosen reply has gained on the rejected one.`]
      : []),
  ];
}
