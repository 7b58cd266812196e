/** Work that is done on other machines, which share no file system with this one. */

/** A folder that travels whole. Its key names its content for good, so a worker fetches it once. */
export interface Bundle {
  key: string;
  directory: string;
}

export interface Job {
  /** The queue that it joins. */
  kind: string;
  /** Identifies the project. A worker of another refuses the job. */
  hash: string;
  /** JSON. */
  data: unknown;
  /** It must stay on disk until the job has ended. */
  bundle?: Bundle;
}

export interface Dispatcher {
  /**
   * Resolves once, with the job's result, however many times it had to be begun. The files that the job left arrive
   * in `into`. It rejects with what the job threw, or with the signal's reason.
   *
   * `stop` aborts the job's own signal and waits for what it then returns. It rejects if no worker has the job.
   */
  run(
    job: Job,
    options?: { into?: string; signal?: AbortSignal; stop?: AbortSignal; onNews?(news: unknown): void },
  ): Promise<unknown>;
  /** Frees the space that a bundle takes. No job may still need it. */
  forget(key: string): Promise<void>;
}

export interface JobContext {
  /** Writes the job's bundle into a folder. */
  fetch(directory: string): Promise<void>;
  /** Sends a folder back with the result. */
  leave(directory: string): Promise<void>;
  /** Passes JSON to the job's `onNews`. It may be lost. */
  tell(news: unknown): void;
  /** Aborts when the job is told to stop, or its worker does. If it throws as its worker stops, it begins again elsewhere. */
  signal: AbortSignal;
}

/** Returns JSON. A job may be begun more than once, so it must give the same each time, or something as good. */
export type JobHandler = (data: unknown, context: JobContext) => Promise<unknown>;
