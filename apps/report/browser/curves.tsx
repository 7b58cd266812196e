import { dot, gridY, line, type PlotOptions, pointerX, ruleX, tip } from '@observablehq/plot';
import type { Point, Stage } from '../src/report.ts';
import { Chart, colorOf, Legend } from './chart.tsx';
import { compact, distinct, percent } from './format.ts';

export interface Curve {
  title: string;
  note?: string;
  /** A metric, or one for each series, or a function of a step's. */
  value: string | Record<string, string> | ((point: Point) => number | undefined);
  /** The same measure in validation, which is drawn as dots. */
  validation?: string;
  isShare?: boolean;
}

const THROUGHPUT: Curve = { title: 'Throughput', note: 'trained tokens per second', value: 'throughput' };
const STALENESS: Curve = { title: 'Staleness', note: 'updates since a token was sampled', value: 'staleness' };
const LOSS: Curve = { title: 'Loss', value: 'loss', validation: 'loss' };
const GRADIENT: Curve = { title: 'Gradient norm', value: 'gradNorm' };
const CURVES: Record<string, Curve[]> = {
  sft: [LOSS, GRADIENT, THROUGHPUT],
  dpo: [
    LOSS,
    {
      title: 'Accuracy',
      note: 'pairs whose chosen reply has gained more',
      value: 'accuracy',
      validation: 'accuracy',
      isShare: true,
    },
    GRADIENT,
    THROUGHPUT,
  ],
  rl: [
    { title: 'Reward', note: 'before any budget', value: 'reward', validation: 'score' },
    { title: 'Tokens', note: 'all that an attempt samples', value: 'sampledTokens', validation: 'sampledTokens' },
    { title: 'Cut off', value: 'truncatedShare', validation: 'truncatedShare', isShare: true },
    { title: 'Correct attempts penalized', note: 'for being over budget', value: 'penalizedShare', isShare: true },
    { title: 'τ', note: 'the multiple of its budget that an attempt may use', value: 'multiplier' },
    { title: 'Groups without signal', value: 'flatGroupShare', isShare: true },
    STALENESS,
    THROUGHPUT,
  ],
  mopd: [
    { title: 'Reverse KL', note: 'to the teachers, nats a token', value: 'reverseKl' },
    { title: 'Reward', note: 'not trained on', value: 'reward' },
    {
      title: 'Tokens',
      note: 'all that an attempt samples, at each effort',
      value: { max: 'sampledTokensAtMax', high: 'sampledTokensAtHigh', low: 'sampledTokensAtLow' },
    },
    STALENESS,
    THROUGHPUT,
  ],
};

/** What the loop and the sampler log about themselves. */
const BOOKKEEPING =
  /^(step|epoch|rows|groups|tokens|trainedTokens|comparedTokens|learningRate|gradNorm|changedShare|throughput|diskFailures)$|[sS]econds$|HitShare$/;

/** A stage of an unknown kind gets a curve for each of its own metrics that is not always 0. */
function curvesOf(stages: readonly Stage[]): Curve[] {
  const kind = stages[0]?.kind ?? '';
  const known = Object.hasOwn(CURVES, kind) && CURVES[kind];
  if (known) return known;
  const points = stages.flatMap(({ steps, validations }) => [...steps, ...validations]);
  const names = distinct(points.flatMap((point) => Object.keys(point).filter((name) => point[name])));
  const own = names.filter((name) => !BOOKKEEPING.test(name));
  return [...own.map((name) => ({ title: name, value: name, validation: name })), GRADIENT, THROUGHPUT];
}

const TITLES: Record<string, string> = {
  sft: 'SFT',
  dpo: 'DPO',
  'mopd-sft': "SFT on the experts' trajectories",
  mopd: 'Distillation',
};

interface Datum {
  x: number;
  y: number;
  step: number;
  series: string;
  isKept: boolean;
}

/** A domain's experts follow one another, so they share an axis on which each starts where the last one ended. */
function dataOf(stages: readonly Stage[], value: Curve['value'] | undefined, part: 'steps' | 'validations'): Datum[] {
  let offset = 0;
  return stages.flatMap((stage) => {
    const start = offset;
    offset += stage.steps.at(-1)?.step ?? 0;
    const metrics = typeof value === 'object' ? Object.entries(value) : [[stage.effort ?? '', value] as const];
    return metrics.flatMap(([series, metric]) =>
      stage[part].flatMap((point) => {
        const y = typeof metric === 'function' ? metric(point) : point[metric ?? ''];
        const { step } = point;
        return typeof y === 'number' ? [{ x: start + step, y, step, series, isKept: step === stage.kept }] : [];
      }),
    );
  });
}

function plotOf(stages: readonly Stage[], curve: Curve): PlotOptions | undefined {
  const steps = dataOf(stages, curve.value, 'steps');
  const validations = dataOf(stages, curve.validation, 'validations');
  if (steps.length + validations.length === 0) return undefined;
  const end = stages.reduce((sum, stage) => sum + (stage.steps.at(-1)?.step ?? 0), 0);
  const format = curve.isShare ? (share: number) => percent(share) : compact;
  const color = ({ series }: Datum) => colorOf(series || 'accent');
  const title = ({ series, step, y }: Datum) => `${series} step ${step}: ${format(y)}`.trim();
  const isFlatAtZero = [...steps, ...validations].every(({ y }) => y === 0);
  const at = { x: 'x', y: 'y' };
  return {
    height: 150,
    marginTop: 8,
    marginBottom: 22,
    x: { label: null, domain: [0, end], ticks: Math.min(5, end), tickFormat: 'd' },
    y: {
      label: null,
      zero: true,
      nice: true,
      ticks: 4,
      tickFormat: format,
      domain: curve.isShare || isFlatAtZero ? [0, 1] : undefined,
    },
    color: { type: 'identity' },
    marks: [
      gridY({ ticks: 4 }),
      line(steps, { ...at, z: 'series', stroke: color, strokeOpacity: validations.length > 0 ? 0.55 : 1 }),
      dot(validations, {
        ...at,
        r: 3,
        stroke: color,
        fill: (datum: Datum) => (datum.isKept ? color(datum) : 'var(--surface)'),
      }),
      ruleX(steps, pointerX({ x: 'x', strokeOpacity: 0.3 })),
      tip(steps, pointerX({ ...at, title })),
    ],
  };
}

export function CurveChart({ stages, curve }: { stages: readonly Stage[]; curve: Curve }) {
  const options = plotOf(stages, curve);
  return options ? <Chart title={curve.title} note={curve.note} options={options} /> : null;
}

export function Curves({ stages }: { stages: readonly Stage[] }) {
  const titleOf = ({ id, kind, domain }: Stage) => (kind === 'rl' && domain ? `RL in ${domain}` : (TITLES[id] ?? id));
  const trained = stages.filter(({ kind }) => kind !== 'draft');
  return (
    <section id="curves">
      <h2>Learning curves</h2>
      <div class="controls">
        <p>By step. Dots are validations, and a filled one is the checkpoint that was kept.</p>
        <Legend series={distinct(stages.flatMap(({ effort }) => effort ?? []))} />
      </div>
      {distinct(trained.map(titleOf)).map((title) => {
        const own = trained.filter((stage) => titleOf(stage) === title);
        return (
          <div key={title}>
            <h3>{title}</h3>
            <div class="panels">
              {curvesOf(own).map((curve) => (
                <CurveChart key={curve.title} stages={own} curve={curve} />
              ))}
            </div>
          </div>
        );
      })}
    </section>
  );
}
