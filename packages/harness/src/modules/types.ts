import type { Message, Sandbox, ToolSpec } from '@temperkit/core';
import type { Limits } from '../limits.ts';
import type { Skill } from '../skill-folders.ts';
import type { ToolWith } from '../tool.ts';

export interface ModuleToolContext {
  signal?: AbortSignal;
  /** The attempt's notes. Changes are saved in its state. */
  notes: string[];
}

export type ModuleTool = ToolWith<ModuleToolContext>;

export interface ModuleContext {
  sandbox: Sandbox | undefined;
  skills: readonly Skill[];
  limits: Limits;
}

/** What a memory or a way of offering skills adds to an agent. */
export interface Extension {
  tools?: readonly ModuleTool[];
  /** Runs before the first turn, and returns a section of the system prompt. It must be safe to run again. */
  prepare?(attempt: { notes: readonly string[] }): Promise<string>;
}

export type ToolsModule = (context: { sandbox: Sandbox; limits: Limits }) => readonly ModuleTool[];
export type PromptModule = (context: { tools: readonly ToolSpec[]; hasWorkspace: boolean }) => string;
export type ExtensionModule = (context: ModuleContext) => Extension;

/** Acts once the messages after the prompt outgrow `limits.historyChars`. */
export interface ContextModule {
  /** Put to the model first, in a turn of its own. `shorten` gets the reply as `answer`. */
  ask?: string;
  shorten(input: { history: readonly Message[]; maxChars: number; answer: string }): Message[];
}

export interface SubagentsModule {
  /** Calling it starts a subagent, whose brief is what its `run` returns. */
  tool?: ModuleTool;
  /** Whether the subagent also sees the conversation so far. */
  inherits?: boolean;
}

/** What the model calls one of the task's own tools. */
export type NamesModule = (given: string) => string;

/** How every tool's result is shown. `read` undoes `write`. */
export interface ResultsModule {
  write(text: string): string;
  read(shown: string): string;
}

/** The variants of each kind of module, by name. */
export interface Modules {
  tools: Readonly<Record<string, ToolsModule>>;
  prompt: Readonly<Record<string, PromptModule>>;
  context: Readonly<Record<string, ContextModule>>;
  skills: Readonly<Record<string, ExtensionModule>>;
  memory: Readonly<Record<string, ExtensionModule>>;
  subagents: Readonly<Record<string, SubagentsModule>>;
  names: Readonly<Record<string, NamesModule>>;
  results: Readonly<Record<string, ResultsModule>>;
}
