/** Returns the time that the remaining units of work will take, at the pace since `from` were done. */
export function startPace(from: number, total: number): (done: number) => number {
  const started = performance.now();
  return (done) => (((performance.now() - started) / 1000) * (total - done)) / (done - from);
}
