import type { Json, Message, ToolSpec } from './messages.ts';
import type { Trajectory } from './trajectory.ts';

/** `null` means "could not be graded". It is left out, never counted as 0. */
export type Reward = number | null;

export interface Task {
  /** Stable across runs: budgets and seeds are keyed by it. */
  id: string;
  /** The prompt. */
  messages: Message[];
  answer?: string;
  /** Whatever else a grader needs, such as a file's other columns. */
  metadata?: { readonly [key: string]: Json };
}

export interface Tool {
  spec: ToolSpec;
  /** Gives the text that the model reads. If it throws, the model reads the error's message. */
  run(args: { readonly [key: string]: Json }, context: { signal?: AbortSignal }): Promise<string>;
}

/** Gives a task its tools, and grades a whole group at once, so that a tournament is just another grader. */
export interface Environment {
  /** Throws an `InputError` if no attempt at this task could be graded, so that a bad row is named before training. */
  check?(task: Task): void;
  tools?(task: Task): readonly Tool[];
  /** One reward an attempt, in order. */
  grade(task: Task, attempts: readonly Trajectory[], context?: { signal?: AbortSignal }): Promise<Reward[]>;
}

export type Progress<State, Result> = { done: true; result: Result } | { done: false; state: State };

/** An attempt as a step function over JSON state, so that it can be paused, saved and resumed in another process. */
export interface Episode<State> {
  start(): State;
  /** Takes one model turn or one tool call. On abort it returns the state so far, and nothing is lost. */
  step(state: State, context: { signal?: AbortSignal }): Promise<Progress<State, Trajectory>>;
}
