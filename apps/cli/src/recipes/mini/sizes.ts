import type { Split } from '@temperkit/pipeline';

/** All that `mini` and `smoke` differ in. */
export interface Size {
  name: string;
  /** In each domain. */
  tasks: Record<Split, number>;
  /** Conversations, and for the judge whole groups. */
  demonstrations: Record<'general' | 'office' | 'coding' | 'judge', number>;
  /** That the judge is measured on. */
  pairs: number;
  steps: Record<'rl' | 'anneal' | 'priming' | 'mopd', number>;
  draftPrompts: number;
}

export const MINI: Size = {
  name: 'mini',
  tasks: { train: 160, validation: 200, test: 300 },
  demonstrations: { general: 4000, office: 3000, coding: 3000, judge: 400 },
  pairs: 200,
  steps: { rl: 30, anneal: 6, priming: 150, mopd: 20 },
  draftPrompts: 240,
};

export const SMOKE: Size = {
  name: 'smoke',
  tasks: { train: 24, validation: 8, test: 24 },
  demonstrations: { general: 800, office: 800, coding: 800, judge: 100 },
  pairs: 24,
  steps: { rl: 3, anneal: 2, priming: 20, mopd: 3 },
  draftPrompts: 48,
};
