/** Copies of `metrics.jsonl` that other tools read. */

import { sum } from '@temperkit/core';
import { type Logs, METRICS } from './logs.ts';
import { type MetricsLine, metricsLineOf, readMetrics } from './read-logs.ts';

export interface DatedLine extends MetricsLine {
  /** In milliseconds since 1970. */
  time: number;
}

export type MetricsSink = (lines: readonly DatedLine[]) => void | Promise<void>;

/** A line's numbers, as `train/NAME` or `validation/NAME`. */
export function scalarsOf({ type, values }: MetricsLine): (readonly [name: string, value: number])[] {
  const group = type === 'step' ? 'train' : 'validation';
  return Object.entries(values).map(([name, value = 0]) => [`${group}/${name}`, value] as const);
}

/** Gives the sink what the log holds, and then each line that is appended. */
export async function withSink(directory: string, logs: Logs, sink: MetricsSink): Promise<Logs> {
  const earlier = await readMetrics(directory);
  // The log has durations and no dates, so earlier steps are laid end to end before this moment.
  let time = Date.now() - 1000 * sum(earlier.map(({ values }) => values.seconds ?? 0));
  await sink(
    earlier.map((line) => {
      time += 1000 * (line.values.seconds ?? 0);
      return { ...line, time };
    }),
  );
  return {
    ...logs,
    async append(log, records) {
      await logs.append(log, records);
      if (log !== METRICS) return;
      await sink(
        records.flatMap((record) => metricsLineOf(record) ?? []).map((line) => ({ ...line, time: Date.now() })),
      );
    },
  };
}
