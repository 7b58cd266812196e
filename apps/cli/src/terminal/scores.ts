import type { Comparison, EvalResult } from '@temperkit/pipeline';
import { table } from './text.ts';

const fixed = (value: number): string => value.toFixed(3);
const signed = (value: number): string => `${value < 0 ? '' : '+'}${fixed(value)}`;
type Row = Pick<EvalResult, 'model' | 'domain' | 'effort' | 'harnesses'>;
const keyOf = ({ model, domain, effort, harnesses }: Row) => `${model} ${domain} ${effort} ${harnesses}`;

const percent = (share: number): string => `${Math.round(100 * share)}%`;

type Scores = Omit<NonNullable<EvalResult['by']>[number], 'value'>;

function lengthCells(result: Scores | undefined, withBudgeted: boolean): string[] {
  const { tokens, sampledTokens, truncatedShare } = result ?? {};
  const counts = withBudgeted ? [sampledTokens, tokens] : [sampledTokens];
  return [
    ...counts.map((count) => count?.toFixed(1) ?? '-'),
    truncatedShare === undefined ? '-' : percent(truncatedShare),
  ];
}

/** One line for each model, domain, effort and side of a hold-out, with its sampled and greedy results side by side. */
export function scoreTable(evals: readonly EvalResult[], comparisons: readonly Comparison[] = []): string[] {
  const [first] = evals;
  if (!first) return [];
  const hasOwnBudget = evals.some(({ tokens, sampledTokens }) => tokens !== sampledTokens);
  const against = comparisons[0]?.against;
  const decodings = (['sampled', 'greedy'] as const).filter((each) => evals.some(({ decoding }) => decoding === each));
  const isGreedyOnly = decodings[0] === 'greedy';
  const cells = (sampled: Scores | undefined, greedy: Scores | undefined): string[] => {
    const main = sampled ?? greedy;
    const cutOff = greedy?.truncatedShare ? ` (${percent(greedy.truncatedShare)} cut off)` : '';
    return [
      String(main?.n),
      main && (sampled || isGreedyOnly) ? `${fixed(main.score)} [${main.ci95.map(fixed).join(', ')}]` : '-',
      ...lengthCells(main, hasOwnBudget),
      ...(isGreedyOnly ? [] : [greedy ? fixed(greedy.score) + cutOff : '-']),
    ];
  };
  const lines = [...new Map(evals.map((result) => [keyOf(result), result]))].flatMap(
    ([key, { model, domain, effort, harnesses, by = [] }]) => {
      const [sampled, greedy] = ['sampled', 'greedy'].map((decoding) =>
        evals.find((result) => keyOf(result) === key && result.decoding === decoding),
      );
      const gain = comparisons.find((result) => keyOf(result) === key && result.decoding === decodings[0]);
      return [
        [
          ...[model, harnesses ? `${domain} (${harnesses} harnesses)` : domain, effort ?? '-'],
          ...cells(sampled, greedy),
          gain ? `${signed(gain.difference)} [${gain.ci95.map(signed).join(', ')}]` : '',
        ],
        ...by.map(({ value }, i) => [
          '',
          `  ${value.replace(/\p{Cc}/gu, ' ')}`,
          '',
          ...cells(sampled?.by?.[i], greedy?.by?.[i]),
          '',
        ]),
      ];
    },
  );
  const judged = new Set(evals.flatMap(({ domain, judged }) => (judged ? domain : [])));
  const notes = [...judged].map(
    (domain) => `In ${domain}, the judge's part of a score is a win rate against the cold start.`,
  );
  const header = [
    'model',
    'domain',
    'effort',
    'tasks',
    `${decodings[0]} [95%]`,
    'tokens',
    ...(hasOwnBudget ? ['budgeted'] : []),
    'cut off',
    ...(isGreedyOnly ? [] : ['greedy']),
    against ? `over ${against} [95%]` : '',
  ];
  return [`Scores on the ${first.split} tasks:`, '', ...table([header, ...lines], 3), ...notes];
}
