/** Which attempts the page lists. It lives in the address, so that every view has a link and Back works. */
import { useEffect, useState } from 'preact/hooks';
import type { Attempt, Chunk, Group, Outcome } from '../src/report.ts';

const PREFIX = '#attempts?';

export const OUTCOMES: Record<Outcome, string> = {
  correct: 'correct',
  failed: 'failed',
  'over-budget': 'over budget',
  'cut-off': 'cut off',
  ungraded: 'not graded',
};

export interface Filter {
  stage?: string;
  step?: number;
  outcome?: Outcome;
  text?: string;
  /** The attempt that is open, as `STEP.OFFSET.INDEX`. */
  open?: string;
}

export const idOf = ({ step, offset }: Group, index: number): string => `${step}.${offset}.${index}`;

export function linkTo(filter: Filter): string {
  const given = Object.entries(filter).filter(([, value]) => value !== undefined && value !== '');
  return PREFIX + new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
}

function filterIn(hash: string): Filter | undefined {
  if (!hash.startsWith(PREFIX)) return undefined;
  const { stage, step, outcome, text, open } = Object.fromEntries(new URLSearchParams(hash.slice(PREFIX.length)));
  const known = (Object.keys(OUTCOMES) as Outcome[]).find((each) => each === outcome);
  return { stage, step: /^\d+$/.test(step ?? '') ? Number(step) : undefined, outcome: known, text, open };
}

/** A link to attempts also brings them into view. `change` is for the controls, which are in view already. */
export function useFilter(): [Filter, change: (filter: Filter) => void] {
  const [filter, setFilter] = useState<Filter>({});
  useEffect(() => {
    const follow = (): void => {
      const linked = filterIn(location.hash);
      if (!linked) return;
      setFilter(linked);
      document.getElementById('attempts')?.scrollIntoView();
    };
    // A link to the address that the page already has fires no event of its own.
    const followAgain = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest('a')?.hash === location.hash) follow();
    };
    follow();
    addEventListener('hashchange', follow);
    addEventListener('click', followAgain);
    return () => {
      removeEventListener('hashchange', follow);
      removeEventListener('click', followAgain);
    };
  }, []);
  const change = (next: Filter): void => {
    history.replaceState(null, '', linkTo(next));
    setFilter(next);
  };
  return [filter, change];
}

export const mayHold = ({ stage, firstStep, lastStep }: Chunk, filter: Filter): boolean =>
  stage === filter.stage && (filter.step === undefined || (firstStep <= filter.step && filter.step <= lastStep));

export function matches(group: Group, { outcomes, turns }: Attempt, { step, outcome, text }: Filter): boolean {
  if ((step !== undefined && group.step !== step) || (outcome && !outcomes.includes(outcome))) return false;
  if (!text) return true;
  const wanted = text.toLowerCase();
  const has = (part = ''): boolean => part.toLowerCase().includes(wanted);
  const isInTurns = turns.some(
    ({ content, thinking, calls }) =>
      has(content) || has(thinking) || calls?.some((call) => has(call.name) || has(call.arguments)),
  );
  return isInTurns || has(group.task);
}
