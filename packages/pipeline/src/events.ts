import type { EvalResult, SynthesisSummary, Validation } from './summary.ts';

/** A step's line in `metrics.jsonl`. Each kind of stage adds its own numbers, such as `loss` or `reward`. */
export type StepMetrics = Readonly<Record<string, number>>;

/** `checking` looks for validation and test tasks among the rows. */
export type LoadingActivity = 'reading' | 'checking' | 'tokenizing';

export type RunEvent =
  /** Work on a data file, before `start`. Reading counts bytes, except in Parquet, and the others rows. */
  | { type: 'loading'; activity: LoadingActivity; file: string; done: number; total: number }
  /** Comes once the inputs have been checked. `step` is how far each stage has come before. */
  | { type: 'start'; resumed: boolean; stages: { id: string; step: number; steps: number }[] }
  /** A stage begins or resumes. */
  | { type: 'stage'; stage: string; step: number; steps: number }
  | {
      type: 'step';
      stage: string;
      /** Steps finished, so from 1 to `steps`. */
      step: number;
      steps: number;
      /** In this stage, at its pace so far. */
      secondsLeft: number;
      metrics: StepMetrics;
      skipped?: 'empty' | 'non-finite';
    }
  /** Sampling outside a step. It counts tasks, and starts at the number that were already stored. */
  | {
      type: 'progress';
      activity: 'synthesize' | 'budgets' | 'validation' | 'sampling' | 'eval';
      label: string;
      done: number;
      total: number;
      secondsLeft: number | null;
    }
  /** Every task of a domain has been tried. It comes before `start`, since the rows decide SFT's steps. */
  | { type: 'synthesized'; result: SynthesisSummary }
  | { type: 'validation'; stage: string; validation: Validation; best: boolean }
  /** A resume would start from here. `final` marks the end of the stage. */
  | { type: 'checkpoint'; stage: string; step: number; final: boolean }
  | { type: 'export'; name: string; directory: string }
  /** `index` counts from 1 to `total`. */
  | { type: 'eval'; result: EvalResult; index: number; total: number }
  | { type: 'warning'; message: string };

export type Emit = (event: RunEvent) => void;

/** Gives the time that the remaining units of work will take, at the pace since `from` were done. */
export function startPace(from: number, total: number): (done: number) => number {
  const started = performance.now();
  return (done) => (((performance.now() - started) / 1000) * (total - done)) / (done - from);
}
