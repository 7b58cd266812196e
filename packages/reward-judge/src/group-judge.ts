import { at, type ChatModel, messageOf, OutageError, type Reward } from '@temperkit/core';
import type { Audit } from './audit.ts';
import { type BaseLength, type Entry, type Group, readGroup } from './group.ts';
import { type Estimate, estimateOf } from './guard/cost.ts';
import { SpendingCapError } from './guard/ledger.ts';
import { once } from './once.ts';
import { type CallSettings, conversationsWith } from './protocol/conversation.ts';
import type { Protocol } from './protocol/protocol.ts';
import { isTooLong, type TournamentResult, tournament } from './tournament.ts';

export interface Judgment extends TournamentResult {
  /**
   * Set if the model was asked and nothing came of it, or if every candidate was too long to be shown. An `outage` is
   * a call that failed, not a reply that did.
   */
  failure?: { reason: string; outage: boolean };
  audit: Audit;
}

export interface GroupJudge {
  /** Rejects only for a malformed group, an abort or the spending cap. What the model fails to grade is `null`. */
  grade(group: Group, context?: { signal?: AbortSignal }): Promise<Judgment>;
  /** What `grade` would use, without inspections or retries. It calls no model. */
  estimate(group: Group): Promise<Estimate>;
}

interface Settings extends CallSettings {
  sigma: number;
  allTooLong: 'fail' | 'rank';
  bracket: 'full' | 'sparse';
  seed: number;
  reward: 'winRate' | 'score';
}

type Comparer = ReturnType<Protocol['open']>;

const isCopy = (a: Entry, b: Entry): boolean =>
  a.text === b.text && a.evidence === b.evidence && a.sandbox === b.sandbox;

function allTooLongReason(candidates: readonly Entry[], { value, unit }: BaseLength, sigma: number): string {
  const limit = [Number((sigma * value).toPrecision(6)), unit].filter((part) => part !== undefined).join(' ');
  const shortest = Math.min(...candidates.map(({ length }) => length));
  const advice =
    unit === 'characters' ? 'baseLength counts characters: for tokens, use baseTokens.' : 'Check the base length.';
  return `Every candidate is over the length limit of ${limit} (${sigma} × ${value}), so none was judged. The shortest has ${shortest}. ${advice}`;
}

/** Decides who is shown to the model, and with whom. Grading and estimating both go through it, so they agree. */
function arrange(group: Group, { sigma, allTooLong, bracket, seed, reward }: Settings) {
  const { brief, entries: candidates, base } = readGroup(group);
  const maxLength = base && sigma * base.value;
  const field = candidates.filter((entry) => !isTooLong(entry, maxLength));
  const isRefused = allTooLong === 'fail' && field.length === 0 && candidates.length > 0;
  const refusal = base && isRefused ? allTooLongReason(candidates, base, sigma) : undefined;
  const originals = candidates.map((entry) => field.find((other) => isCopy(entry, other)) ?? entry);
  const originalOf = ({ index }: Entry): Entry => at(originals, index);

  const play = async (comparer: Comparer, signal?: AbortSignal): Promise<TournamentResult> => {
    if (refusal) return { rewards: candidates.map(() => null), matches: [], flipRate: null };
    // A lone candidate has no opponent. Leaving it ungraded would drop the only attempt that passed a task's checks.
    if (reward === 'score' || candidates.length === 1) {
      const score = async (entry: Entry): Promise<Reward> =>
        isTooLong(entry, maxLength) ? 0 : comparer.scoreAlone(originalOf(entry)).catch(() => null);
      return { rewards: await Promise.all(candidates.map(score)), matches: [], flipRate: null };
    }
    const compare = async (a: Entry, b: Entry) =>
      originalOf(a) === originalOf(b) ? 'tie' : comparer.compare(originalOf(a), originalOf(b));
    return tournament({ candidates, compare, maxLength, bracket, seed, signal });
  };
  const tooLong =
    maxLength === undefined ? undefined : candidates.flatMap((entry) => (field.includes(entry) ? [] : entry.index));
  return { brief, tooLong, refusal, entries: [...new Set(field.map(originalOf))], play };
}

/** Puts each distinct question to `comparer` once, and keeps the questions and their answers. */
function recorded(comparer: Comparer) {
  const asked = new Map<string, { shown: Entry[]; answer: Promise<unknown> }>();
  const put = <T>(shown: Entry[], ask: () => Promise<T>): Promise<T> =>
    once(asked, shown.map(({ index }) => index).join(), () => ({ shown, answer: ask() })).answer as Promise<T>;
  return {
    compare: (a: Entry, b: Entry) => put([a, b], () => comparer.compare(a, b)),
    scoreAlone: (entry: Entry) => put([entry], () => comparer.scoreAlone(entry)),
    questions: () => [...asked.values()],
  };
}

export function judgeBy(protocol: Protocol, model: ChatModel, settings: Settings): GroupJudge {
  return {
    async grade(group, { signal } = {}) {
      const { brief, tooLong, refusal, entries, play } = arrange(group, settings);
      const audit: Audit = { formatVersion: 1, ...(tooLong && { tooLong }), rubric: null, sheets: [], steps: [] };
      const converse = conversationsWith(model, settings, audit.steps, signal);
      const comparer = recorded(protocol.open({ brief, entries, converse, audit, signal }));
      const result = await play(comparer, signal);
      signal?.throwIfAborted();
      if (refusal) return { ...result, failure: { reason: refusal, outage: false }, audit };

      const answers = await Promise.allSettled(comparer.questions().map(({ answer }) => answer));
      const errors = answers.flatMap((answer): unknown[] => (answer.status === 'rejected' ? [answer.reason] : []));
      // Win rates from whichever matches came before the cap would pass for the whole group's.
      const cap = errors.find(SpendingCapError.is);
      if (cap) throw cap;
      const isGraded = errors.length < answers.length && result.rewards.some((reward) => reward !== null);
      if (errors.length === 0 || isGraded) return { ...result, audit };
      return { ...result, failure: { reason: messageOf(errors[0]), outage: errors.every(OutageError.is) }, audit };
    },

    async estimate(group) {
      const { brief, entries, play } = arrange(group, settings);
      const comparer = recorded({ compare: async () => 'tie', scoreAlone: async () => null });
      await play(comparer);
      const showings = comparer.questions().map(({ shown }) => shown);
      return estimateOf(protocol.plan(brief, entries, showings));
    },
  };
}
