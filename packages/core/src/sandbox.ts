import type { Json } from './messages.ts';

export interface ExecOptions {
  /** By default the sandbox's own limit. */
  timeoutMs?: number;
  stdin?: string;
  /** Paths of the host's that this command may read, by where it sees them. Only `bubblewrap` has them. */
  mounts?: Readonly<Record<string, string>>;
  /** Aborting ends the command and all that it started, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  /** `null` when the command was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** Whether output beyond the sandbox's limit was cut off. */
  truncated: boolean;
  /** The first thing that the command asked of Node and that a `virtual` sandbox lacks. In Node it might end otherwise. */
  missing?: string;
}

/** Where tools run. Paths are relative to its workspace, and one that leads outside it is an `InputError`. */
export interface Sandbox {
  /** Runs a shell command in the workspace. A command that fails or meets a limit is a result, not a rejection. */
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
  readFile(path: string): Promise<Uint8Array>;
  /** Makes the folders that lead to it. */
  writeFile(path: string, contents: string | Uint8Array): Promise<void>;
  /** The paths of all files under a folder, by default the workspace, sorted. */
  listFiles(directory?: string): Promise<string[]>;
  /** Stops its work until `resume`. */
  pause(): Promise<void>;
  resume(): Promise<void>;
  /** JSON from which a sandbox of the same kind can start again, in another process. */
  snapshot(): Promise<Json>;
  /** An independent copy. */
  fork(): Promise<Sandbox>;
  close(): Promise<void>;
}
