type Callback = (...args: unknown[]) => void;

export function createTimers(now: () => number) {
  const pending = new Set<Timer>();

  class Timer {
    dueAt: number;
    keepsAlive = true;

    constructor(
      readonly run: () => void,
      readonly delay: number,
      readonly repeats: boolean,
    ) {
      this.dueAt = now() + delay;
      pending.add(this);
    }

    ref(): this {
      this.keepsAlive = true;
      return this;
    }

    unref(): this {
      this.keepsAlive = false;
      return this;
    }
  }

  const start = (callback: Callback, args: unknown[], delay: number, repeats = false) => {
    if (typeof callback !== 'function') throw new TypeError('The "callback" argument must be of type function.');
    return new Timer(() => callback(...args), delay, repeats);
  };
  const delayOf = (ms: unknown) => Math.max(1, Number(ms) || 1);
  const clear = (timer: Timer) => void pending.delete(timer);

  return {
    globals: {
      setTimeout: (callback: Callback, ms?: number, ...args: unknown[]) => start(callback, args, delayOf(ms)),
      setInterval: (callback: Callback, ms?: number, ...args: unknown[]) => start(callback, args, delayOf(ms), true),
      setImmediate: (callback: Callback, ...args: unknown[]) => start(callback, args, 0),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
    },
    /** Runs one timer if any is due. Returns the time to wait, or nothing if no timer keeps the process alive. */
    turn(): number | undefined {
      const timers = [...pending];
      if (!timers.some(({ keepsAlive }) => keepsAlive)) return undefined;
      const next = timers.reduce((a, b) => (b.dueAt < a.dueAt ? b : a));
      const wait = next.dueAt - now();
      if (wait > 0) return wait;
      if (next.repeats) next.dueAt = now() + next.delay;
      else pending.delete(next);
      next.run();
      return 0;
    },
  };
}
