import { InputError, type JudgeRequest, OutageError, type Reward, type Task } from '@temperkit/core';
import type { GroupJudge, Judgment } from './group-judge.ts';

/** Fits `GroupGrader` in `@temperkit/environments`, and so a recipe's `judge`. */
export interface Grader {
  (request: JudgeRequest): Promise<Reward[]>;
  /** The judge behind it, so that a recipe's own file can be calibrated. */
  readonly judge: GroupJudge;
}

export interface GraderOptions {
  /** ℓ₀ in characters, for all tasks or for each. With neither this nor `baseTokens` there is no length limit. */
  baseLength?: number | ((task: Task) => number | undefined);
  /** ℓ₀ in tokens. It needs `countTokens`. */
  baseTokens?: number | ((task: Task) => number | undefined);
  countTokens?: (text: string) => number;
  /** Measures a candidate for `baseLength`, in place of counting its characters. */
  measure?: (text: string) => number;
  /** Called with every judgment, failed ones too: the place to keep the audit. */
  onJudgment?: (judgment: Judgment, task: Task) => void | Promise<void>;
}

/** It throws where nothing could be graded, since that is how an environment learns why its rewards are `null`. */
export function groupGrader(judge: GroupJudge, options: GraderOptions = {}): Grader {
  if (typeof judge?.grade !== 'function')
    throw new InputError('groupGrader needs a judge, such as rubricJudge(model).');
  const { baseLength, baseTokens, measure, countTokens, onJudgment } = options;
  if (baseLength !== undefined && baseTokens !== undefined) {
    throw new InputError('groupGrader: give baseLength or baseTokens, not both.');
  }
  if ((baseTokens === undefined) !== (countTokens === undefined)) {
    throw new InputError('groupGrader: baseTokens and countTokens go together. baseLength counts characters.');
  }
  const grade = async ({ task, criterion, candidates, reference, evidence, signal }: JudgeRequest) => {
    const group = {
      prompt: task.messages,
      candidates: candidates.map((text, index) => ({
        text,
        length: measure?.(text),
        tokens: countTokens?.(text),
        evidence: evidence?.[index],
      })),
      criterion,
      reference,
      baseLength: typeof baseLength === 'function' ? baseLength(task) : baseLength,
      baseTokens: typeof baseTokens === 'function' ? baseTokens(task) : baseTokens,
    };
    const judgment = await judge.grade(group, { signal });
    await onJudgment?.(judgment, task);
    if (judgment.failure) throw new OutageError(judgment.failure.reason);
    return judgment.rewards;
  };
  return Object.assign(grade, { judge });
}
