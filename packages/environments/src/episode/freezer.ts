import type { Sandbox } from '@temperkit/core';

/**
 * Stops the commands of many attempts where they are, such as while a trainer has the machine, and lets them go on.
 *
 * A paused episode closes its world, but not in the middle of a tool, which would have to run again. This holds those
 * that are. Await each `freeze` or `thaw` before the next.
 */
export interface Freezer {
  /** Pauses each sandbox in which a command is running. Commands that are yet to start wait. */
  freeze(): Promise<void>;
  thaw(): Promise<void>;
  /** Milliseconds, on a clock that stands still while frozen. */
  now(): number;
  /** The same sandbox, with its commands under this freezer. */
  guard(sandbox: Sandbox): Sandbox;
}

interface Frozen {
  at: number;
  paused: Set<Sandbox>;
  waiting: (() => void)[];
}

export function createFreezer(): Freezer {
  const commands = new Set<{ sandbox: Sandbox }>();
  let frozen: Frozen | undefined;
  let lostMs = 0;
  const now = (): number => frozen?.at ?? performance.now() - lostMs;
  const isFrozen = (): boolean => frozen !== undefined;
  const nextThaw = () => new Promise<void>((resolve) => frozen?.waiting.push(resolve));

  return {
    now,
    // A sandbox that fails here has closed or broken, and its own attempt is told of that.
    async freeze() {
      if (frozen) return;
      frozen = { at: now(), paused: new Set(Array.from(commands, ({ sandbox }) => sandbox)), waiting: [] };
      await Promise.allSettled(Array.from(frozen.paused, (sandbox) => sandbox.pause()));
    },
    async thaw() {
      if (!frozen) return;
      const { at, paused, waiting } = frozen;
      await Promise.allSettled(Array.from(paused, (sandbox) => sandbox.resume()));
      lostMs = performance.now() - at;
      frozen = undefined;
      for (const release of waiting) release();
    },
    guard: (sandbox) => ({
      async exec(text, options) {
        while (isFrozen()) await nextThaw();
        const command = { sandbox };
        commands.add(command);
        try {
          return await sandbox.exec(text, options);
        } finally {
          commands.delete(command);
          // It ended as the pause began, and a paused sandbox would refuse the tool's next call.
          while (frozen?.paused.has(sandbox)) await nextThaw();
        }
      },
      readFile: (path) => sandbox.readFile(path),
      writeFile: (path, contents) => sandbox.writeFile(path, contents),
      listFiles: (directory) => sandbox.listFiles(directory),
      pause: () => sandbox.pause(),
      resume: () => sandbox.resume(),
      snapshot: () => sandbox.snapshot(),
      fork: () => sandbox.fork(),
      close: () => sandbox.close(),
    }),
  };
}
