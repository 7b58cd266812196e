/** Why an attempt gave no task, in the order of the checks. */
export const REASONS = [
  'unwritten',
  'malformed',
  'unsupported',
  'leaked',
  'shortcut',
  'invalid',
  'ungraded',
  'reference-fails',
  'idle-paid',
  'duplicate',
  'in-evaluation',
  'too-easy',
  'too-hard',
] as const;

export type Reason = (typeof REASONS)[number];

export interface Rejection {
  reason: Reason;
  detail: string;
}

export const reject = (reason: Reason, detail: string): Rejection => ({ reason, detail });

export const isRejection = (value: object): value is Rejection => 'reason' in value;
