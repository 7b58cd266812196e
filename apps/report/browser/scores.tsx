import { dot, gridY, line, type PlotOptions, ruleX } from '@observablehq/plot';
import { useState } from 'preact/hooks';
import type { Agreement, Score } from '../src/report.ts';
import { Chart, colorOf, Legend } from './chart.tsx';
import { Choice } from './choice.tsx';
import { decimal, distinct, modelName, percent } from './format.ts';
import { NumberCells } from './number-cells.tsx';

const EFFORTS = ['low', 'high', 'max'] as const;
const SHAPES = { low: ['triangle', '▲'], high: ['square', '■'], max: ['diamond', '◆'] } as const;

export const panelOf = ({ domain, harnesses }: Score): string =>
  harnesses ? `${domain}, ${harnesses} harnesses` : domain;
export const interval = ({ score, ci95 }: Score): string =>
  `${decimal(score, 3)} [${ci95.map((end) => decimal(end, 3)).join(', ')}]`;

/** Format 1 counted only the budgeted tokens. */
export const tokensOf = ({ sampledTokens, tokens }: Score): number => sampledTokens ?? tokens;
const cutOff = ({ truncatedShare }: Score): string => (truncatedShare === undefined ? '–' : percent(truncatedShare));

/** An effort is a shape and not a label, since a student lies close to its teacher by design. */
function frontier(scores: readonly Score[]): PlotOptions {
  const color = ({ model }: Score) => colorOf(model);
  const symbol = ({ effort }: Score) => (effort ? SHAPES[effort][0] : 'circle');
  const of = (model: string) =>
    scores
      .filter((row) => row.model === model)
      .sort((a, b) => EFFORTS.indexOf(a.effort ?? 'max') - EFFORTS.indexOf(b.effort ?? 'max'));
  const [low, high] = [({ ci95 }: Score) => ci95[0], ({ ci95 }: Score) => ci95[1]];
  const title = (row: Score) =>
    `${modelName(row)} ${row.effort ?? ''}\n${interval(row)}\n${decimal(tokensOf(row), 1)} tokens${row.truncatedShare ? `, ${cutOff(row)} cut off` : ''}`;
  const at = { x: tokensOf, y: 'score' };
  return {
    height: 290,
    marginBottom: 38,
    x: { label: 'sampled tokens per attempt', nice: true, inset: 18, ticks: 5, labelArrow: 'none' },
    y: { label: 'score', nice: true, inset: 16, ticks: 5, labelArrow: 'none' },
    color: { type: 'identity' },
    symbol: { type: 'identity' },
    marks: [
      gridY({ ticks: 5 }),
      ...['expert', 'student'].map((model) => line(of(model), { ...at, stroke: colorOf(model), strokeOpacity: 0.45 })),
      ruleX(scores, { x: tokensOf, y1: low, y2: high, stroke: color, strokeWidth: 1.5 }),
      dot(scores, { ...at, r: 5, symbol, fill: color, stroke: 'var(--surface)', title, tip: true }),
    ],
  };
}

function ScoreTable({ scores }: { scores: readonly Score[] }) {
  const keyOf = (row: Score) => JSON.stringify([panelOf(row), row.model, row.effort]);
  const rows = distinct(scores.map(panelOf)).flatMap((panel) =>
    distinct(scores.filter((row) => panelOf(row) === panel).map(keyOf)),
  );
  return (
    <details>
      <summary>All scores</summary>
      <div class="scroll">
        <table>
          <thead>
            <tr>
              {[
                'Domain',
                'Model',
                'Effort',
                'Tasks',
                'Sampled [95%]',
                'Tokens',
                'Cut off',
                'Greedy [95%]',
                'Tokens',
                'Cut off',
              ].map((name, i) => (
                <th key={i} class={i > 2 ? 'number' : ''}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((key) => {
              const both = ['sampled', 'greedy'].map((way) =>
                scores.find((row) => keyOf(row) === key && row.decoding === way),
              );
              const row = both[0] ?? both[1];
              const numbers = both.flatMap((own) =>
                own ? [interval(own), decimal(tokensOf(own), 1), cutOff(own)] : ['–', '–', '–'],
              );
              return (
                row && (
                  <tr key={key}>
                    <td>{panelOf(row)}</td>
                    <td>{modelName(row)}</td>
                    <td>{row.effort ?? '–'}</td>
                    <NumberCells cells={[row.n, ...numbers]} />
                  </tr>
                )
              );
            })}
          </tbody>
        </table>
      </div>
    </details>
  );
}

export function Scores({ scores, agreements = [] }: { scores: readonly Score[]; agreements?: readonly Agreement[] }) {
  const [decoding, setDecoding] = useState(scores[0]?.decoding);
  // A base model rambles, and would squeeze the efforts into a corner.
  const hasEfforts = scores.some(({ model }) => model === 'cold-start') && scores.some(({ effort }) => effort);
  const shown = scores.filter((row) => row.decoding === decoding && !(hasEfforts && row.model === 'base'));
  return (
    <section id="scores">
      <h2>Score against tokens</h2>
      <p>On the {scores[0]?.split} tasks, with 95% intervals. Higher is better, and further left is cheaper.</p>
      <div class="controls">
        <Legend series={distinct(shown.map(({ model }) => model))}>
          {EFFORTS.filter((effort) => shown.some((row) => row.effort === effort)).map((effort) => (
            <li key={effort}>{`${SHAPES[effort][1]} ${effort}`}</li>
          ))}
        </Legend>
        <Choice<Score['decoding']>
          label="Decoding"
          options={distinct(scores.map((row) => row.decoding))}
          value={decoding}
          onChange={setDecoding}
        />
      </div>
      <div class="panels">
        {distinct(shown.map(panelOf)).map((panel) => {
          const own = shown.filter((row) => panelOf(row) === panel);
          const note = `${own[0]?.n} tasks${own[0]?.judged ? ', judged against the cold start' : ''}`;
          return <Chart key={panel} title={panel} note={note} options={frontier(own)} />;
        })}
      </div>
      {agreements.map(({ domain, rate, ci95, n }) => (
        <p key={domain} class="agreement">
          {rate === null
            ? `The judge of ${domain} gave no verdict on any labelled pair.`
            : `The judge of ${domain} agrees with ${percent(rate)} [${ci95.map((end) => percent(end)).join(', ')}] of ${n} labelled pairs.`}
        </p>
      ))}
      <ScoreTable scores={scores} />
    </section>
  );
}
