/**
 * Pearson's statistic over its 99.9% point (by Wilson and Hilferty's approximation), so above 1 the counts do not fit.
 * Outcomes expected fewer than 5 times are pooled, and an impossible one gives infinity.
 */
export function misfit(outcomes: readonly string[], exact: ReadonlyMap<string, number>): number {
  const counts = new Map<string, number>();
  for (const outcome of outcomes) {
    if (!exact.get(outcome)) return Number.POSITIVE_INFINITY;
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  }
  const rare = { seen: 0, expected: 0 };
  const cells = [rare];
  for (const [outcome, probability] of exact) {
    const cell = { seen: counts.get(outcome) ?? 0, expected: probability * outcomes.length };
    if (cell.expected >= 5) cells.push(cell);
    else Object.assign(rare, { seen: rare.seen + cell.seen, expected: rare.expected + cell.expected });
  }
  const used = cells.filter(({ expected }) => expected > 0);
  const statistic = used.reduce((sum, { seen, expected }) => sum + (seen - expected) ** 2 / expected, 0);
  const freedom = used.length - 1;
  const spread = 2 / (9 * freedom);
  return statistic / (freedom * (1 - spread + 3.09 * Math.sqrt(spread)) ** 3);
}
