import type { Diagnosis } from '@temperkit/trainer';

const TITLES = {
  'learning-rate-too-high': 'Learning rate too high',
  'budget-too-tight': 'Budget too tight',
  'constant-reward': 'Constant reward',
  'replies-cut-off': 'Replies cut off',
  'growing-length': 'Growing length',
  'test-tasks-in-training': 'Test tasks in training',
  'judge-failing': 'Judge failing',
  'grader-failing': 'Grader failing',
  'student-behind-teacher': 'Student behind its teacher',
} as const;

export type DiagnosisName = keyof typeof TITLES;

/** What a rule has seen in a stage: the evidence and the remedy, in plain words. */
export interface Finding {
  name: DiagnosisName;
  setting: string;
  text: string;
}

export function diagnosis(name: DiagnosisName, about: Pick<Diagnosis, 'stage' | 'setting'>, text: string): Diagnosis {
  return { name, ...about, message: `${TITLES[name]}${about.stage ? ` in ${about.stage}` : ''}: ${text}` };
}

export const percent = (share: number): string => `${Math.round(100 * share)}%`;
export const fixed = (value: number): string => value.toFixed(2);
