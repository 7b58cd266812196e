import { barY, gridY, type PlotOptions, text } from '@observablehq/plot';
import type { Result, Stage } from '../src/report.ts';
import { Chart } from './chart.tsx';
import { CurveChart } from './curve.tsx';
import { percent } from './format.ts';
import type { Measure } from './measures.ts';

type Counts = NonNullable<Result['drafts']>;

const IN_TRAINING: Measure = {
  title: 'In training',
  note: 'the first token, as a geometric mean, by step',
  value: ({ loss }) => (loss === undefined ? undefined : Math.exp(-loss)),
  isShare: true,
};

function byPosition({ drafted, accepted }: Counts): PlotOptions {
  const bars = drafted.map((count, i) => ({ position: i + 1, share: (accepted[i] ?? 0) / count }));
  const at = { x: 'position', y: 'share' };
  return {
    height: 150,
    marginTop: 14,
    marginBottom: 22,
    x: { label: null, type: 'band' },
    y: { label: null, domain: [0, 1], ticks: 4, tickFormat: (share: number) => percent(share) },
    marks: [
      gridY({ ticks: 4 }),
      barY(bars, { ...at, fill: 'var(--accent)' }),
      text(bars, { ...at, text: ({ share }: { share: number }) => percent(share), dy: -7 }),
    ],
  };
}

export function Drafts({ stage, counts }: { stage: Stage; counts: Counts | undefined }) {
  const rounds = counts?.drafted[0];
  const accepted = counts?.accepted.reduce((sum, count) => sum + count, 0) ?? 0;
  return (
    <section id="draft">
      <h2>Draft acceptance</h2>
      <p>
        The share of the draft head's guesses that the model keeps.
        {rounds ? ` On held-out tasks, it keeps ${(accepted / rounds).toFixed(2)} of them a pass.` : ''}
      </p>
      <div class="panels">
        <CurveChart stage={stage} measure={IN_TRAINING} />
        {counts && <Chart title="On held-out tasks" note="by position in the draft" options={byPosition(counts)} />}
      </div>
    </section>
  );
}
