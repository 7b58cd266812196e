/** Which charts a stage gets. */
import type { Outcome, Point, Stage } from '../src/report.ts';
import { distinct } from './format.ts';

export interface Measure {
  title: string;
  note?: string;
  /** A metric, or one for each series, or a function of a step's. */
  value: string | Record<string, string> | ((point: Point) => number | undefined);
  /** The same measure in validation. */
  validation?: string;
  isShare?: boolean;
  /** The attempts that a click on a step lists. */
  outcome?: Outcome;
}

export interface Measures {
  main: Measure[];
  /** Drawn on request. */
  more: Measure[];
}

const both = (metric: string) => ({ value: metric, validation: metric });

const LOSS: Measure = { title: 'Loss', ...both('loss') };
const REWARD: Measure = {
  title: 'Reward',
  note: 'before any budget',
  value: 'reward',
  validation: 'score',
  outcome: 'failed',
};
const TOKENS: Measure = { title: 'Tokens', note: 'all that an attempt samples', ...both('sampledTokens') };
const CUT_OFF: Measure = { title: 'Cut off', ...both('truncatedShare'), isShare: true, outcome: 'cut-off' };
const STALENESS: Measure = { title: 'Staleness', note: 'updates since a token was sampled', value: 'staleness' };
const OPTIMIZER: Measure[] = [
  { title: 'Gradient norm', value: 'gradNorm' },
  { title: 'Learning rate', value: 'learningRate' },
  { title: 'Throughput', note: 'trained tokens per second', value: 'throughput' },
];
const FLAT: Measure = {
  title: 'Zero-advantage groups',
  value: 'flatGroupShare',
  isShare: true,
};
const GRADING: Measure[] = [
  { title: 'Not graded', value: 'ungradedShare', isShare: true, outcome: 'ungraded' },
  { title: 'Lost to an outage', value: 'outageShare', isShare: true, outcome: 'ungraded' },
  { title: 'Verdicts that flip', note: 'when the judge sees the other order', value: 'judgeFlipRate', isShare: true },
];
const OVER_BUDGET = { isShare: true, outcome: 'over-budget' } as const;

const BUDGETED_RL: Measures = {
  main: [
    REWARD,
    { title: 'Reward trained on', note: 'after the budget', ...both('budgetedReward'), outcome: 'over-budget' },
    { title: 'Over budget', note: 'of the correct attempts', ...both('correctOverBudgetShare'), ...OVER_BUDGET },
    TOKENS,
  ],
  more: [
    { title: 'Over budget, of all attempts', ...both('overBudgetShare'), ...OVER_BUDGET },
    {
      title: 'Correct attempts penalized',
      note: 'once budgets were loosened',
      value: 'penalizedShare',
      ...OVER_BUDGET,
    },
    { title: 'Multiplier', note: 'of its budget that an attempt may use', value: 'multiplier' },
    ...[CUT_OFF, FLAT, ...GRADING, STALENESS, ...OPTIMIZER],
  ],
};

const BY_KIND: Record<string, Measures> = {
  sft: { main: [LOSS], more: OPTIMIZER },
  dpo: {
    main: [
      LOSS,
      { title: 'Accuracy', note: 'pairs whose chosen reply has gained more', ...both('accuracy'), isShare: true },
      { title: 'Margin', note: 'by how much', ...both('margin') },
    ],
    more: OPTIMIZER,
  },
  rl: { main: [REWARD, TOKENS, CUT_OFF, FLAT], more: [...GRADING, STALENESS, ...OPTIMIZER] },
  mopd: {
    main: [
      { title: 'Reverse KL', note: 'to the teachers, nats per token', value: 'reverseKl' },
      { ...REWARD, note: 'not trained on' },
      TOKENS,
      {
        title: 'Tokens by effort',
        value: { max: 'sampledTokensAtMax', high: 'sampledTokensAtHigh', low: 'sampledTokensAtLow' },
      },
    ],
    more: [CUT_OFF, STALENESS, ...OPTIMIZER],
  },
};

/** What the loop and the sampler log about themselves. */
const BOOKKEEPING =
  /^(step|epoch|rows|groups|tokens|trainedTokens|comparedTokens|learningRate|gradNorm|changedShare|throughput|diskFailures)$|[sS]econds$|HitShare$|[gG]ap$|[sS]tale/;

/** A stage of an unknown kind gets a chart for each of its own metrics that is not always 0. */
export function measuresOf({ kind, steps, validations }: Stage): Measures {
  const names = distinct(
    [...steps, ...validations].flatMap((point) => Object.keys(point).filter((name) => point[name])),
  );
  if (kind === 'rl' && names.includes('multiplier')) return BUDGETED_RL;
  const known = Object.hasOwn(BY_KIND, kind) && BY_KIND[kind];
  if (known) return known;
  const own = names.filter((name) => !BOOKKEEPING.test(name));
  return { main: own.map((name) => ({ title: name, ...both(name) })), more: OPTIMIZER };
}
