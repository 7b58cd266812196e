/** One measure of one stage: training as a line, validation as dots, and the kept checkpoint marked over both. */
import { dot, gridY, line, type PlotOptions, pointerX, ruleX, text, tip } from '@observablehq/plot';
import { useMemo } from 'preact/hooks';
import type { Point, Stage } from '../src/report.ts';
import { Chart, colorOf } from './chart.tsx';
import { linkTo } from './filter.ts';
import { compact, percent } from './format.ts';
import type { Measure } from './measures.ts';

/** A curve of this many points is drawn faintly, under its running mean. */
const POINTS_TO_SMOOTH = 16;

interface Datum {
  x: number;
  y: number;
  series: string;
}

function dataOf(points: readonly Point[], value: Measure['value'] | undefined, name: string): Datum[] {
  const metrics = typeof value === 'object' ? Object.entries(value) : [[name, value] as const];
  return metrics.flatMap(([series, metric]) =>
    points.flatMap((point) => {
      const y = typeof metric === 'function' ? metric(point) : point[metric ?? ''];
      return typeof y === 'number' ? [{ x: point.step, y, series }] : [];
    }),
  );
}

/** The window is centred, so that the mean does not lag behind validation. It narrows at the start, where curves are steep. */
function smoothed(data: readonly Datum[]): Datum[] {
  return data.map((datum) => {
    const own = data.filter(({ series }) => series === datum.series);
    const index = own.indexOf(datum);
    const reach = own.length < POINTS_TO_SMOOTH ? 0 : Math.min(index, Math.ceil(own.length / 16));
    const near = own.slice(index - reach, index + reach + 1);
    return { ...datum, y: near.reduce((sum, { y }) => sum + y, 0) / near.length };
  });
}

const lastStepOf = (stage: Stage | undefined): number => stage?.steps.at(-1)?.step ?? 0;

function plotOf(stage: Stage, other: Stage | undefined, measure: Measure): PlotOptions | undefined {
  const steps = dataOf(stage.steps, measure.value, 'training');
  const validations = dataOf(stage.validations, measure.validation, 'validation');
  const theirs = typeof measure.value === 'object' ? undefined : other;
  const otherSteps = dataOf(theirs?.steps ?? [], measure.value, 'other');
  const otherValidations = dataOf(theirs?.validations ?? [], measure.validation, 'other');
  const all = [...steps, ...validations, ...otherSteps, ...otherValidations];
  if (all.length === 0) return undefined;

  const end = Math.max(1, lastStepOf(stage), lastStepOf(theirs));
  const format = measure.isShare ? (share: number) => percent(share) : compact;
  const at = { x: 'x', y: 'y' };
  const colored = { ...at, z: 'series', stroke: ({ series }: Datum) => colorOf(series) };
  const kept = stage.kept === undefined ? [] : [stage.kept];
  const title = ({ x }: Datum): string =>
    [`step ${x}`, ...all.filter((datum) => datum.x === x).map(({ series, y }) => `${series}: ${format(y)}`)].join('\n');
  return {
    height: 160,
    marginTop: 18,
    marginBottom: 22,
    marginLeft: 44,
    x: { label: null, domain: [0, end], ticks: Math.min(4, end), tickFormat: compact },
    y: {
      label: null,
      zero: true,
      nice: 4,
      ticks: 4,
      tickFormat: format,
      domain: measure.isShare || all.every(({ y }) => y === 0) ? [0, 1] : undefined,
    },
    color: { type: 'identity' },
    marks: [
      gridY({ ticks: 4 }),
      line(smoothed(otherSteps), { ...colored, strokeDasharray: '4 3', className: 'other' }),
      dot(otherValidations, { ...colored, r: 2.5 }),
      line(steps, { ...colored, strokeWidth: 1, strokeOpacity: 0.25 }),
      line(smoothed(steps), { ...colored, marker: steps.length === 1, className: 'training' }),
      ruleX(kept, { stroke: colorOf('validation'), strokeDasharray: '2 3' }),
      text(kept, {
        x: (step: number) => step,
        text: () => 'kept',
        frameAnchor: 'top',
        dy: -15,
        fill: colorOf('validation'),
      }),
      line(validations, { ...colored, strokeWidth: 1 }),
      dot(validations, { ...colored, r: 3, fill: 'var(--surface)', className: 'validation' }),
      dot(
        validations.filter(({ x }) => x === stage.kept),
        { ...at, r: 5.5, fill: colorOf('validation'), stroke: 'var(--surface)', className: 'kept' },
      ),
      ruleX(all, pointerX({ x: 'x', strokeOpacity: 0.3 })),
      tip(all, pointerX({ ...at, title })),
    ],
  };
}

interface Props {
  stage: Stage;
  /** The same stage of a run that it is compared with. */
  other?: Stage;
  measure: Measure;
  /** Whether a click on a step lists its attempts. */
  hasAttempts?: boolean;
}

export function CurveChart({ stage, other, measure, hasAttempts }: Props) {
  // A live page leaves a chart as it is until its stage has news.
  const news = JSON.stringify([stage, other].map((each) => [each?.steps.at(-1), each?.validations.length, each?.kept]));
  const options = useMemo(() => plotOf(stage, other, measure), [news, measure.title]);
  const pick = (x: number): void => {
    const step = Math.min(lastStepOf(stage), Math.max(1, Math.round(x)));
    location.hash = linkTo({ stage: stage.id, step, outcome: measure.outcome });
  };
  return options ? (
    <Chart title={measure.title} note={measure.note} options={options} onPick={hasAttempts ? pick : undefined} />
  ) : null;
}
