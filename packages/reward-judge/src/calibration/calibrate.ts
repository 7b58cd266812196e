import { at, parseInput } from '@temperkit/core';
import { z } from 'zod';
import { type Batch, type BatchOptions, gradeGroups } from '../batch.ts';
import { charactersIn, type Group, promptSchema } from '../group.ts';
import type { GroupJudge } from '../group-judge.ts';
import { verdictOf } from '../scorepad.ts';
import type { Verdict } from '../tournament.ts';
import { PADDINGS, type Padding } from './padding.ts';
import type { LabeledPair } from './pairs.ts';
import { cohensKappa, type Share, shareWhere } from './statistics.ts';

export interface TrialOptions {
  criterion?: string;
  /** How many of the pairs also set their better response against a padded copy of it. By default all. */
  padded?: number;
}

export interface PaddedResult {
  /** The padded copy's, with ½ for a tie. Above ½, the judge rewards padding. */
  winRate: number | null;
  wins: number;
  ties: number;
  losses: number;
  ungraded: number;
}

export interface Calibration {
  formatVersion: 1;
  /** The pairs that were reached, and those of them that got no verdict. The figures are over the rest. */
  pairs: number;
  ungraded: number;
  /** The verdict of both orders equals the label. A tie or a flip agrees only with a label of tie. */
  agreement: Share;
  /** The same, with ½ where one side says tie. A coin gets 0.5. */
  halfCredit: number | null;
  /** Agreement where the judge and the label both name a winner. A judge beats chance if its whole interval is above 0.5. */
  decided: Share;
  /** Cohen's, over first, second and tie. */
  kappa: number | null;
  ties: Share;
  /** Pairs whose verdict changed with the order. */
  flips: Share;
  /** Of single comparisons with a winner, those won by the response that was shown first. */
  firstWins: Share;
  /** Where lengths differ and both name a winner, how often the judge picks the longer, and how often the labels do. */
  longerWins: { judge: Share; labels: Share };
  padded: Record<Padding, PaddedResult>;
  /** Why the first group that failed did so. */
  firstFailure?: string;
  /** Why it ended early. */
  stopped?: string;
}

export interface Trial {
  pair: LabeledPair;
  /** The pair's place in the list. */
  index: number;
  /** If set, the group is the padded copy, then the original. */
  padding?: Padding;
  group: Group;
}

const KINDS = Object.keys(PADDINGS) as Padding[];
const pairsSchema = z
  .array(z.object({ prompt: promptSchema, a: z.string(), b: z.string(), label: z.enum(['a', 'b', 'tie']) }))
  .min(1);

/** The groups that calibration grades. Each padded trial follows its pair, so that stopping early leaves some of both. */
export function calibrationTrials(pairs: readonly LabeledPair[], options: TrialOptions = {}): Trial[] {
  parseInput(pairsSchema, pairs, 'The labelled pairs');
  const { padded } = parseInput(z.object({ padded: z.int().min(0).default(pairs.length) }), options, 'calibrate');
  return pairs.flatMap((pair, index): Trial[] => {
    const groupOf = (...candidates: string[]): Group => ({
      prompt: pair.prompt,
      candidates,
      criterion: pair.criterion ?? options.criterion,
    });
    const labeled = { pair, index, group: groupOf(pair.a, pair.b) };
    if (index >= padded) return [labeled];
    const padding = at(KINDS, index % KINDS.length);
    const better = pair.label === 'b' ? pair.b : pair.a;
    return [labeled, { pair, index, padding, group: groupOf(PADDINGS[padding](better), better) }];
  });
}

function paddedResult(verdicts: readonly (Verdict | null)[]): PaddedResult {
  const count = (wanted: Verdict | null): number => verdicts.filter((verdict) => verdict === wanted).length;
  const [wins, ties, losses] = [count('a'), count('tie'), count('b')];
  const graded = wins + ties + losses;
  return { winRate: graded > 0 ? (wins + ties / 2) / graded : null, wins, ties, losses, ungraded: count(null) };
}

function summarize(trials: readonly Trial[], { judgments, stopped }: Batch): Calibration {
  const outcomes = trials.flatMap((trial, index) => {
    const judgment = judgments[index];
    if (!judgment) return [];
    const [a = null, b = null] = judgment.rewards;
    return { ...trial, ...judgment, verdict: a === null || b === null ? null : verdictOf(a, b) };
  });
  const labeled = outcomes.filter(({ padding }) => padding === undefined);
  const graded = labeled.flatMap(({ pair, verdict }) => (verdict ? { ...pair, verdict } : []));
  const matches = labeled.flatMap((outcome) => outcome.matches.filter((match) => match.outcome === 'judged'));
  const decisive = matches.flatMap(({ verdicts }) => verdicts.filter((verdict) => verdict !== 'tie'));
  const unequal = graded
    .map((pair) => ({ ...pair, longer: verdictOf(charactersIn(pair.a), charactersIn(pair.b)) }))
    .filter(({ verdict, label, longer }) => ![verdict, label, longer].includes('tie'));
  const credit = graded.reduce(
    (sum, { verdict, label }) => sum + (verdict === label ? 1 : [verdict, label].includes('tie') ? 0.5 : 0),
    0,
  );
  const against = (kind: Padding): PaddedResult =>
    paddedResult(outcomes.filter(({ padding }) => padding === kind).map(({ verdict }) => verdict));

  return {
    formatVersion: 1,
    pairs: labeled.length,
    ungraded: labeled.length - graded.length,
    agreement: shareWhere(graded, ({ verdict, label }) => verdict === label),
    halfCredit: graded.length > 0 ? credit / graded.length : null,
    decided: shareWhere(
      graded.filter(({ verdict, label }) => verdict !== 'tie' && label !== 'tie'),
      ({ verdict, label }) => verdict === label,
    ),
    kappa: cohensKappa(graded.map(({ verdict, label }) => [verdict, label] as const)),
    ties: shareWhere(graded, ({ verdict }) => verdict === 'tie'),
    flips: shareWhere(matches, ({ flipped }) => flipped),
    firstWins: shareWhere(decisive, (verdict) => verdict === 'a'),
    longerWins: {
      judge: shareWhere(unequal, ({ verdict, longer }) => verdict === longer),
      labels: shareWhere(unequal, ({ label, longer }) => label === longer),
    },
    padded: { filler: against('filler'), repetition: against('repetition'), selfPraise: against('selfPraise') },
    firstFailure: outcomes.find(({ failure }) => failure)?.failure?.reason,
    stopped,
  };
}

/** Measures a judge against people's labels, and against padding. No length limit applies: this is the judge's own taste. */
export async function calibrate(
  judge: GroupJudge,
  pairs: readonly LabeledPair[],
  options: TrialOptions & BatchOptions = {},
): Promise<Calibration> {
  const trials = calibrationTrials(pairs, options);
  const groups = trials.map(({ group }) => group);
  return summarize(trials, await gradeGroups(judge, groups, options));
}
