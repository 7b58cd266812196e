import { StringDecoder } from 'node:string_decoder';
import type { ExecResult } from '@temperkit/core';
import { MAX_TIMEOUT_MS, MIB } from './settings.ts';

type Stream = 'stdout' | 'stderr';

export const overLimit = (what: 'memory' | 'disk', bytes: number): string =>
  `Killed: over the ${what} limit of ${Math.round((bytes / MIB) * 10) / 10} MiB.`;

/** One command's clock and output. Every reason to end the command reaches its backend through `signal`. */
export class Execution {
  missing?: string;
  readonly #stop = new AbortController();
  readonly #chunks: Record<Stream, Uint8Array[]> = { stdout: [], stderr: [] };
  readonly #bytes: Record<Stream, number> = { stdout: 0, stderr: 0 };
  #remainingMs: number;
  #clock?: { since: number; timer: NodeJS.Timeout };
  #begun = false;
  #paused = false;
  #timedOut = false;
  #note = '';

  constructor(
    readonly command: string,
    readonly stdin: string,
    readonly timeoutMs: number,
    readonly outputBytes: number,
    readonly mounts: Readonly<Record<string, string>> = {},
  ) {
    this.#remainingMs = Math.min(timeoutMs, MAX_TIMEOUT_MS);
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Starts the clock. A wait for a free worker is not the command's doing, so the backend says when. */
  begin(): void {
    this.#begun = true;
    this.setPaused(this.#paused);
  }

  end(): void {
    this.#begun = false;
    this.setPaused(this.#paused);
  }

  setPaused(paused: boolean): void {
    this.#paused = paused;
    if (this.#clock) {
      clearTimeout(this.#clock.timer);
      this.#remainingMs -= performance.now() - this.#clock.since;
      this.#clock = undefined;
    }
    if (paused || !this.#begun) return;
    const expire = () => {
      this.#timedOut ||= !this.signal.aborted;
      this.kill();
    };
    this.#clock = { since: performance.now(), timer: setTimeout(expire, Math.max(1, this.#remainingMs)) };
  }

  write(stream: Stream, chunk: Uint8Array): void {
    const room = this.outputBytes - this.#bytes[stream];
    this.#bytes[stream] += chunk.length;
    if (room > 0) this.#chunks[stream].push(chunk.subarray(0, room));
    if (chunk.length > room) this.kill();
  }

  /** `note` tells the agent why, at the end of its standard error. */
  kill(note?: string): void {
    if (note) this.#note = `${note}\n`;
    this.#stop.abort();
  }

  result(exitCode: number | null): ExecResult {
    const stderr = this.#text('stderr');
    return {
      stdout: this.#text('stdout'),
      stderr: stderr + (this.#note && /[^\n]$/.test(stderr) ? '\n' : '') + this.#note,
      exitCode: this.signal.aborted ? null : exitCode,
      timedOut: this.#timedOut,
      truncated: Math.max(this.#bytes.stdout, this.#bytes.stderr) > this.outputBytes,
      ...(this.missing !== undefined && { missing: this.missing }),
    };
  }

  #text(stream: Stream): string {
    const bytes = Buffer.concat(this.#chunks[stream]);
    // A decoder holds back a character that the cut has split.
    return this.#bytes[stream] > this.outputBytes ? new StringDecoder().write(bytes) : bytes.toString();
  }
}
