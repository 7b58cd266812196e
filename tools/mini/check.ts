/**
 * Averages finished runs of `mini`, and fails unless the recipe has done what it is for in each of them.
 * `npm run mini:check -- RUN...`
 */
import { resolve } from 'node:path';
import type { Effort } from '@temperkit/core';
import { formatDuration, table } from '../../apps/cli/src/terminal/text.ts';
import { averaged, finishedSummary, scoreAndTokens } from './scores.ts';

const EFFORTS: readonly Effort[] = ['max', 'high', 'low'];

const folders = process.argv.slice(2).map((folder) => resolve(process.env.INIT_CWD ?? '.', folder));
if (folders.length === 0) throw new Error('Name the run folders: npm run mini:check -- runs/mini');
const summaries = await Promise.all(folders.map(finishedSummary));
const runs = summaries.map(({ evals }) => evals);

function domainsIn(some: typeof runs) {
  return [...new Set(some.flat().map(({ domain }) => domain))].map((domain) => {
    const dial = (model: string) => {
      const at = (effort: Effort) => averaged(some, { domain, model, effort });
      return { max: at('max'), high: at('high'), low: at('low') };
    };
    const cold = averaged(some, { domain, model: 'cold-start' });
    const greedy = averaged(some, { domain, model: 'cold-start', decoding: 'greedy' });
    return { domain, cold, greedy, expert: dial('expert'), student: dial('student') };
  });
}
const domains = domainsIn(runs);

const CLAIMS: Record<string, (domain: (typeof domains)[number]) => boolean> = {
  'the max expert beats the sampled cold start by 15 points': ({ expert, cold }) =>
    expert.max.score >= cold.score + 0.15,
  'the max expert beats the greedy cold start': ({ expert, greedy }) => expert.max.score > greedy.score,
  'the student is at most 5 points below each teacher': ({ expert, student }) =>
    EFFORTS.every((effort) => student[effort].score >= expert[effort].score - 0.05),
  "the low expert keeps 90% of the max expert's score": ({ expert }) => expert.low.score >= 0.9 * expert.max.score,
  'low thinks at most 75% as much as max': ({ expert, student }) =>
    [expert, student].every(({ low, max }) => low.thinkingTokens <= 0.75 * max.thinkingTokens),
  'low samples fewer tokens in all': ({ expert, student }) =>
    [expert, student].every(({ low, max }) => low.sampledTokens < max.sampledTokens),
};

const rows = [
  ['score at thinking (all) tokens', ...domains.map(({ domain }) => domain)],
  ['cold start', ...domains.map(({ cold }) => scoreAndTokens(cold))],
  ['cold start, greedy', ...domains.map(({ greedy }) => scoreAndTokens(greedy))],
  ...EFFORTS.flatMap((effort) =>
    (['expert', 'student'] as const).map((model) => [
      `${model}, ${effort}`,
      ...domains.map((domain) => scoreAndTokens(domain[model][effort])),
    ]),
  ),
];
console.log(`${table(rows, 1).join('\n')}\n`);

for (const [index, { seconds, judges, evals }] of summaries.entries()) {
  const agreement = judges?.[0]?.calibration?.agreement.rate?.toFixed(2);
  const tasks = `${Math.min(...evals.map(({ n }) => n))} ${evals[0]?.split} tasks a domain`;
  console.log(`${process.argv[index + 2]}: ${formatDuration(seconds)}, ${tasks}, the judge's agreement ${agreement}`);
}

const failures = runs.flatMap((run, index) =>
  Object.entries(CLAIMS).flatMap(([claim, holds]) =>
    domainsIn([run]).flatMap((domain) =>
      holds(domain) ? [] : `${process.argv[index + 2]}: in ${domain.domain}, it is not so that ${claim}.`,
    ),
  ),
);
console.log(`\n${failures.join('\n') || 'Every claim holds in every run.'}`);
process.exitCode = Number(failures.length > 0);
