import { Console } from 'node:console';
import type { Runtime } from '@temperkit/core';
import type { Recipe } from '@temperkit/pipeline';
import type { Command } from 'commander';
import { watchInterrupts } from './interrupts.ts';
import { openRuntime } from './open-runtime.ts';
import { createProgress, type Progress } from './terminal/progress.ts';
import { printable } from './terminal/text.ts';

export interface Context {
  json: boolean;
  signal: AbortSignal;
  progress: Progress;
  /** Prints the command's result: `value` under `--json`, and otherwise the lines that `render` gives. */
  print(value: unknown, render: () => string[]): void;
  /** Starts the engine, which is closed when the command ends. */
  startRuntime(settings?: Recipe['runtime']): Promise<Runtime>;
}

/** Runs a command's work with what every command needs, and cleans up however it ends. */
export async function withContext(command: Command, work: (context: Context) => Promise<void>): Promise<void> {
  const json = command.optsWithGlobals().json === true;
  // Recipes and reward files may log, and standard output is for the result alone.
  globalThis.console = new Console(process.stderr);
  const progress = createProgress(process.stderr);
  let runtime: Runtime | undefined;
  const print: Context['print'] = (value, render) => {
    progress.clear();
    process.stdout.write(`${json ? JSON.stringify(value) : printable(render().join('\n'))}\n`);
  };
  const startRuntime: Context['startRuntime'] = async (settings = {}) => {
    runtime = await openRuntime(settings, progress);
    return runtime;
  };
  const signal = watchInterrupts(progress.say);
  try {
    await work({ json, signal, progress, print, startRuntime });
  } catch (error) {
    throw signal.aborted && error instanceof Error && error.name === 'AbortError' ? signal.reason : error;
  } finally {
    progress.clear();
    await runtime?.close();
  }
}
