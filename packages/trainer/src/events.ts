/** A step's line in `metrics.jsonl`. Each kind of stage adds its own numbers, such as `loss` or `reward`. */
export type StepMetrics = Readonly<Record<string, number>>;

/** How the weights at one step did on held-out data. */
export type ValidationMetrics = { step: number } & StepMetrics;

export interface Warning {
  /** Of the fault, if it is a known one, such as `learning-rate-too-high`. */
  name?: string;
  /** The stage that it is about. */
  stage?: string;
  /** The setting to change. */
  setting?: string;
  message: string;
}

/** A warning that names a fault. Its message opens with that name in words, and goes on to the evidence and the remedy. */
export interface Diagnosis extends Warning {
  name: string;
}

export type TrainerEvent =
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
      activity: string;
      label: string;
      done: number;
      total: number;
      secondsLeft: number | null;
    }
  | { type: 'validation'; stage: string; validation: ValidationMetrics; best: boolean }
  /** A resume would start from here. `final` marks the end of the stage. */
  | { type: 'checkpoint'; stage: string; step: number; final: boolean }
  | ({ type: 'warning' } & Warning);
