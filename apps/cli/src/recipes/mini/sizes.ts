import type { Effort } from '@temperkit/core';
import type { Split } from '@temperkit/pipeline';

/** All that `mini` and `smoke` differ in. */
export interface Size {
  name: string;
  /** In each domain. */
  tasks: Record<Split, number>;
  /** Conversations, and for the judge whole groups. */
  demonstrations: Record<'general' | 'office' | 'coding' | 'judge', number>;
  /** Of SFT. Few demonstrations teach more in many small steps. */
  batchSize: number;
  /** That the judge is measured on. A judge with few demonstrations cannot be told from chance, and gets none. */
  pairs: number;
  steps: Record<Effort | 'anneal' | 'warmUp' | 'mopd', number>;
  draftPrompts: number;
}

export const MINI: Size = {
  name: 'mini',
  tasks: { train: 160, validation: 200, test: 300 },
  // Learning XTML makes the base forget how to look a depot up in a list. With fewer office rows it may never relearn that.
  demonstrations: { general: 3000, office: 5500, coding: 2500, judge: 600 },
  batchSize: 24,
  pairs: 200,
  steps: { max: 36, high: 18, low: 72, anneal: 3, warmUp: 400, mopd: 60 },
  draftPrompts: 240,
};

export const SMOKE: Size = {
  name: 'smoke',
  tasks: { train: 48, validation: 24, test: 48 },
  demonstrations: { general: 800, office: 800, coding: 800, judge: 100 },
  batchSize: 10,
  pairs: 0,
  steps: { max: 12, high: 2, low: 2, anneal: 1, warmUp: 20, mopd: 2 },
  draftPrompts: 48,
};
