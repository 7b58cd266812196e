import type { TrainerEvent } from '@temperkit/trainer';
import type { EvalResult, SynthesisSummary } from './summary.ts';

/** `checking` looks for validation and test tasks among the rows. */
export type LoadingActivity = 'downloading' | 'reading' | 'checking' | 'tokenizing';

export type RunEvent =
  | TrainerEvent
  /** Work on a data file, before `start`. Downloading counts bytes, as does reading except in Parquet, and the others rows. */
  | { type: 'loading'; activity: LoadingActivity; file: string; done: number; total: number }
  /** Every task of a domain has been tried. It comes before `start`, since the rows decide SFT's steps. */
  | { type: 'synthesized'; result: SynthesisSummary }
  | { type: 'export'; name: string; directory: string }
  /** `index` counts from 1 to `total`. */
  | { type: 'eval'; result: EvalResult; index: number; total: number };

export type Emit = (event: RunEvent) => void;
