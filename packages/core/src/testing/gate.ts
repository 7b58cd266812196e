/** Holds a scripted model still, so that a test can act in the middle of a call without a timer. */
export interface Pausable {
  /** Calls wait, until `resume` or until their signal aborts. */
  pause(): void;
  resume(): void;
}

export interface Gate extends Pausable {
  /** Resolves once the gate is open or the signal has aborted. */
  pass(signal?: AbortSignal): Promise<void>;
}

export function createGate(): Gate {
  let paused = false;
  const waiting = new Set<() => void>();
  return {
    pause() {
      paused = true;
    },
    resume() {
      paused = false;
      for (const release of waiting) release();
    },
    pass(signal) {
      if (!paused || signal?.aborted) return Promise.resolve();
      return new Promise((resolve) => {
        const release = (): void => {
          waiting.delete(release);
          signal?.removeEventListener('abort', release);
          resolve();
        };
        waiting.add(release);
        signal?.addEventListener('abort', release);
      });
    },
  };
}
