import { useState } from 'preact/hooks';
import type { Outcome, Report, Stage, Warning } from '../src/report.ts';
import { Legend } from './chart.tsx';
import { CurveChart } from './curve.tsx';
import { linkTo, OUTCOMES } from './filter.ts';
import { type Measure, measuresOf } from './measures.ts';
import { WarningText } from './warnings.tsx';
import './stages.css';

const TITLES: Record<string, string> = {
  sft: 'SFT',
  dpo: 'DPO',
  'mopd-sft': "SFT warm-up on the experts' attempts",
  mopd: 'Distillation',
};

function titleOf({ id, kind, domain, effort }: Stage): string | undefined {
  if (kind === 'rl' && domain) return `RL in ${domain}${effort ? `, at ${effort} effort` : ''}`;
  return Object.hasOwn(TITLES, id) ? TITLES[id] : undefined;
}

function AttemptLinks({ stage: { id, steps } }: { stage: Stage }) {
  const hasBudget = steps.some(({ multiplier }) => multiplier !== undefined);
  const outcomes: Outcome[] = hasBudget ? ['failed', 'over-budget', 'cut-off'] : ['failed', 'cut-off'];
  return (
    <p class="links">
      Attempts: <a href={linkTo({ stage: id })}>all</a>
      {outcomes.map((outcome) => (
        <a key={outcome} href={linkTo({ stage: id, outcome })}>
          {OUTCOMES[outcome]}
        </a>
      ))}
    </p>
  );
}

interface Props {
  stage: Stage;
  other: { name: string; stage?: Stage } | undefined;
  diagnoses: readonly Warning[];
  hasAttempts: boolean;
}

function StageView({ stage, other, diagnoses, hasAttempts }: Props) {
  const [hasMore, setHasMore] = useState(false);
  const { main, more } = measuresOf(stage.steps.length > 0 ? stage : (other?.stage ?? stage));
  const title = titleOf(stage);
  const charts = (measures: readonly Measure[]) => (
    <div class="panels">
      {measures.map((measure) => (
        <CurveChart
          key={measure.title}
          stage={stage}
          other={other?.stage}
          measure={measure}
          hasAttempts={hasAttempts}
        />
      ))}
    </div>
  );
  return (
    <div id={`stage-${stage.id}`} class={diagnoses.length > 0 ? 'stage marked' : 'stage'}>
      <h3>
        {title ?? stage.id} {title && <small>{stage.id}</small>}
      </h3>
      {diagnoses.map((warning) => (
        <p key={warning.name} class="warning">
          <WarningText warning={warning} />
        </p>
      ))}
      <p class="story">{stage.story}</p>
      {other && <p class="story other">{`In ${other.name}: ${other.stage?.story ?? 'there is no such stage.'}`}</p>}
      {charts(main)}
      {hasAttempts && <AttemptLinks stage={stage} />}
      <details onToggle={({ currentTarget }) => setHasMore(currentTarget.open)}>
        <summary>More charts</summary>
        {hasMore && charts(more)}
      </details>
    </div>
  );
}

export function Stages({ report: { stages, warnings, chunks, other } }: { report: Report }) {
  const onlyTheirs = (other?.stages ?? [])
    .filter(({ id }) => !stages.some((stage) => stage.id === id))
    .map((stage) => ({ ...stage, steps: [], validations: [], kept: undefined, story: 'This run has no such stage.' }));
  const shown = [...stages, ...onlyTheirs].filter(({ kind }) => kind !== 'draft');
  const efforts = ['max', 'high', 'low'].filter(
    (effort) => stages.some(({ kind }) => kind === 'mopd') && stages.some((stage) => stage.effort === effort),
  );
  return (
    <section id="stages">
      <h2>Stages</h2>
      <p>
        By step. Each training step sees other rows, so its line is noisy, and is drawn as a running mean. Validation
        asks the same held-out rows each time, and chooses the checkpoint that is kept.{' '}
        {chunks.length > 0 && 'Click a step to see its attempts.'}
      </p>
      <Legend series={['training', 'validation', ...efforts]}>
        {other && (
          <li>
            <i class="dashed" />
            {other.name}
          </li>
        )}
      </Legend>
      {shown.map((stage) => (
        <StageView
          key={stage.id}
          stage={stage}
          other={other && { name: other.name, stage: other.stages.find(({ id }) => id === stage.id) }}
          diagnoses={warnings.filter((warning) => warning.name && warning.stage === stage.id)}
          hasAttempts={chunks.some((chunk) => chunk.stage === stage.id)}
        />
      ))}
    </section>
  );
}
