/**
 * Lets work of one phase run side by side, and never beside another phase's. Whatever waits for a phase joins it when
 * it begins, and a newcomer does not pass those who wait, so no phase starves.
 */
export function createPhases() {
  const waiting = new Map<string | symbol, (() => void)[]>();
  let current: string | symbol | undefined;
  let running = 0;

  function beginNext(): void {
    const [next] = waiting;
    if (running > 0 || !next) return;
    const [phase, members] = next;
    waiting.delete(phase);
    [current, running] = [phase, members.length];
    for (const admit of members) admit();
  }

  return async <T>(phase: string | symbol, work: () => Promise<T>): Promise<T> => {
    if (phase === current && waiting.size === 0) {
      running++;
    } else {
      await new Promise<void>((admit) => {
        waiting.set(phase, [...(waiting.get(phase) ?? []), admit]);
        beginNext();
      });
    }
    try {
      return await work();
    } finally {
      running--;
      beginNext();
    }
  };
}
