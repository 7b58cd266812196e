import { basename } from 'node:path';
import type { RunEvent, StepMetrics } from '@temperkit/pipeline';
import type { Progress } from './progress.ts';
import { formatBytes, formatCount } from './text.ts';

/** The metrics that fit beside a bar, with their decimals. `metrics.jsonl` has them all. */
const HEADLINES = { loss: 3, accuracy: 2, reward: 2, reverseKl: 3, sampledTokens: 1, turns: 1, multiplier: 2 };

/** A file from this size on takes long enough to be announced. */
const LARGE_FILE_BYTES = 1e6;

function headline(metrics: StepMetrics): string {
  const { trainedTokens, seconds } = metrics;
  const shown = Object.entries(HEADLINES).flatMap(([name, decimals]) =>
    name in metrics ? [`${name === 'sampledTokens' ? 'tokens' : name} ${metrics[name]?.toFixed(decimals)}`] : [],
  );
  const speed = trainedTokens && seconds ? [`${formatCount(trainedTokens / seconds)} trained tok/s`] : [];
  // A narrow terminal cuts the end of the line.
  return [...shown.slice(0, 1), ...speed, ...shown.slice(1)].join('  ');
}

/** For a reader's `onDownload`. */
export const showDownload =
  (progress: Progress, file: string) =>
  (done: number, total: number): void => {
    if (total >= LARGE_FILE_BYTES) progress.show({ label: file, done, total, format: formatBytes, eager: true });
  };

/** Shows a run's or an evaluation's events as they come. */
export function showEvents(progress: Progress): (event: RunEvent) => void {
  const positions = new Map<string, string>();
  const announced = new Set<string>();
  return (event) => {
    switch (event.type) {
      case 'loading': {
        const { activity, file, done, total } = event;
        if (activity === 'downloading') return showDownload(progress, file)(done, total);
        const isReading = activity === 'reading';
        if (isReading && total >= LARGE_FILE_BYTES && !announced.has(file)) {
          announced.add(file);
          progress.say(`Loading ${basename(file)} (${formatBytes(total)})`);
        }
        if (isReading && !announced.has(file)) return;
        const percent = (amount: number): string => `${Math.floor((100 * amount) / Math.max(total, 1))}%`;
        const [label, format] = [`${activity} ${basename(file)}`, isReading ? percent : formatCount];
        return progress.show({ label, done, total, format, fleeting: true, eager: true });
      }
      case 'start': {
        const { stages, resumed } = event;
        for (const [index, { id }] of stages.entries()) positions.set(id, `[${index + 1}/${stages.length}] ${id}`);
        const next = stages.find(({ step, steps }) => step < steps);
        if (resumed)
          progress.say(next ? `Resuming ${next.id} after step ${next.step}.` : 'Every stage is already trained.');
        return;
      }
      case 'stage':
        return progress.show({
          label: positions.get(event.stage) ?? event.stage,
          done: event.step,
          total: event.steps,
        });
      case 'step': {
        const { stage, step, steps, secondsLeft, metrics } = event;
        const label = positions.get(stage) ?? stage;
        return progress.show({ label, done: step, total: steps, secondsLeft, detail: headline(metrics) });
      }
      case 'progress':
        return progress.show({ ...event, label: `${event.activity} ${event.label}`, fleeting: true });
      case 'synthesized': {
        const { domain, attempts, verified, rows, file } = event.result;
        return progress.say(
          `synthesize ${domain}: ${verified} of ${attempts} attempts verified, ${rows} rows written to ${file}`,
        );
      }
      case 'validation': {
        const { step, score, loss, accuracy, tokens, sampledTokens = tokens } = event.validation;
        const named = Object.entries({ score, loss, accuracy }).map(
          ([name, value]) => value !== undefined && `${name} ${value.toFixed(3)}`,
        );
        const result = [...named, sampledTokens !== undefined && `${sampledTokens.toFixed(1)} tokens`]
          .filter(Boolean)
          .join(', ');
        return progress.say(`      validation at step ${step}: ${result}${event.best ? ' (best so far)' : ''}`);
      }
      case 'export':
        return progress.say(`Exporting ${event.name} to ${event.directory}`);
      case 'eval':
        return progress.say(
          `Evaluated ${event.index}/${event.total}: ${event.result.model}, ${event.result.decoding}, score ${event.result.score.toFixed(3)}`,
        );
      case 'warning':
        return progress.say(`warning: ${event.message}`);
      case 'checkpoint':
        return;
    }
  };
}
