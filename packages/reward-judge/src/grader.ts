import { InputError, type JudgeRequest, OutageError, type Reward, type Task } from '@temperkit/core';
import { charactersIn } from './group.ts';
import type { GroupJudge, Judgment } from './hearing.ts';

/** Fits `GroupGrader` in `@temperkit/environments`, and so a recipe's `judge`. */
export interface Grader {
  (request: JudgeRequest): Promise<Reward[]>;
  /** The judge behind it, so that a recipe's own file can be calibrated. */
  readonly judge: GroupJudge;
}

export interface GraderOptions {
  /** ℓ₀, for all tasks or for each. Without it there is no length limit. */
  baseLength?: number | ((task: Task) => number | undefined);
  /** Measures a candidate in the unit of `baseLength`. By default it counts characters. */
  measure?: (text: string) => number;
  /** Hears every judgment, failed ones too: the place to keep the audit. */
  onJudgment?: (judgment: Judgment, task: Task) => void | Promise<void>;
}

export function isGroupJudge(value: unknown): value is GroupJudge {
  return typeof value === 'object' && value !== null && 'grade' in value && 'estimate' in value;
}

/** It throws where nothing could be graded, since that is how an environment learns why its rewards are `null`. */
export function groupGrader(judge: GroupJudge, options: GraderOptions = {}): Grader {
  if (!isGroupJudge(judge)) throw new InputError('groupGrader needs a judge, such as rubricJudge(model).');
  const { baseLength, measure = charactersIn, onJudgment } = options;
  const grade = async ({ task, criterion, candidates, reference, evidence, signal }: JudgeRequest) => {
    const group = {
      prompt: task.messages,
      candidates: candidates.map((text, index) => ({ text, length: measure(text), evidence: evidence?.[index] })),
      criterion,
      reference,
      baseLength: typeof baseLength === 'function' ? baseLength(task) : baseLength,
    };
    const judgment = await judge.grade(group, { signal });
    await onJudgment?.(judgment, task);
    if (judgment.failure) throw new OutageError(judgment.failure.reason);
    return judgment.rewards;
  };
  return Object.assign(grade, { judge });
}
