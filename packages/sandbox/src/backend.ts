import type { Json } from '@temperkit/core';
import type { Execution } from './execution.ts';

/**
 * What one kind of sandbox supplies. `ManagedSandbox` has checked the arguments and the state before each call.
 *
 * Paths come from `workspacePath`. An error with a code from `FILE_PROBLEMS` is the caller's mistake, and any other is an outage.
 */
export interface Backend {
  /** Returns the exit code, once all that the command started has ended. */
  exec(execution: Execution): Promise<number | null>;
  readFile(path: string): Promise<Uint8Array>;
  /** It may keep `contents`. */
  writeFile(path: string, contents: Uint8Array): Promise<void>;
  listFiles(directory: string): Promise<string[]>;
  pause(): Promise<void>;
  resume(): Promise<void>;
  snapshot(): Promise<Json>;
  fork(): Promise<Backend>;
  close(): Promise<void>;
}
