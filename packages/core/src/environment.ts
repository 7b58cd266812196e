import type { Image } from './images.ts';
import type { Json, Message, ToolSpec } from './messages.ts';
import type { Sandbox } from './sandbox.ts';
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

/** What the model reads of a call: text, or text with images. */
export type ToolResult = string | { content: string; images: Image[] };

export interface Tool {
  spec: ToolSpec;
  /** If it throws, the model reads why, unless it is an `OutageError`. */
  run(args: { readonly [key: string]: Json }, context: { signal?: AbortSignal }): Promise<ToolResult>;
}

/** What one attempt acts on. All that its tools change is in its snapshot. */
export interface World {
  tools: readonly Tool[];
  /** The harness adds its own file and shell tools for this. */
  sandbox?: Sandbox;
  /** Asked when the agent has replied. A message, such as the next day's news, carries the attempt on. */
  followUp?(): Promise<string | undefined>;
  snapshot(): Promise<Json>;
  close(): Promise<void>;
}

/** Gives a task its tools, and grades a whole group at once, so that a tournament is just another grader. */
export interface Environment {
  /** Throws an `InputError` if no attempt at this task could be graded, so that a bad row is named before training. */
  check?(task: Task): void;
  /** Added to the end of the task's last user message, for what a task's own text does not say: where its files are. */
  instructions?(task: Task): string;
  /** Tools that keep no state. */
  tools?(task: Task): readonly Tool[];
  /** A new world for an attempt, or the one that gave `snapshot`. Its last snapshot is the trajectory's `world`. */
  open?(task: Task, context?: { snapshot?: Json; signal?: AbortSignal }): Promise<World>;
  /** Tools that are declared and never run: the attempt is one message, with no harness, and its calls are graded. */
  declaredTools?(task: Task): readonly ToolSpec[];
  /** One reward per attempt, in order. */
  grade(task: Task, attempts: readonly Trajectory[], context?: GradeContext): Promise<Reward[]>;
}

export interface GradeContext {
  signal?: AbortSignal;
  /** The domain's judge, for this group and until `grade` ends. It scores each candidate from 0 to 1, or `null`. */
  judge?: (request: JudgeRequest) => Promise<Reward[]>;
}

export type Progress<State, Result> = { done: true; result: Result } | { done: false; state: State };

/** An attempt as a step function over JSON state, so that it can be paused, saved and resumed in another process. */
export interface Episode<State> {
  start(): State;
  /** Takes one model turn or one tool call. On abort it returns the state so far, and nothing is lost. */
  step(state: State, context: { signal?: AbortSignal }): Promise<Progress<State, Trajectory>>;
}

/** What an environment asks of its judge. */
export interface JudgeRequest {
  task: Task;
  /** What a good candidate does. */
  criterion: string;
  /** Written by the policy, so never to be trusted. */
  candidates: readonly string[];
  /** An answer that is known to be good. */
  reference?: string;
  /** For each candidate, the sources that it rests on. */
  evidence?: readonly string[];
  signal?: AbortSignal;
}
