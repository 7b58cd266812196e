import type { Message } from '@temperkit/core';
import type { Rubric } from './scorepad.ts';

/** One conversation with the judge's model, with its unreadable replies and their corrections. */
export interface Step {
  phase: 'inspect' | 'rubric' | 'score' | 'compare';
  /** The candidates that were shown, in that order. */
  candidates: number[];
  messages: Message[];
  error?: string;
}

/** One entry in the scorepad: a row of scores, and its total, for each candidate that was shown. */
export interface Sheet {
  candidates: number[];
  scores: number[][];
  totals: number[];
}

/** How a group came by its rewards, as JSON. */
export interface Audit {
  formatVersion: 1;
  /** Under a length limit, the candidates that were over it, and never shown. */
  tooLong?: number[];
  rubric: Rubric | null;
  sheets: Sheet[];
  steps: Step[];
}
