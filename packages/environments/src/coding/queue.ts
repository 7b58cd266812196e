export type Queue = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Runs work in order, `width` at a time. */
export function createQueue(width: number): Queue {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (work) => {
    if (running < width) running++;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}
