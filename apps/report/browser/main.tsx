import { render } from 'preact';
import type { Report, Warning } from '../src/report.ts';
import { Curves } from './curves.tsx';
import { Drafts } from './drafts.tsx';
import { duration } from './format.ts';
import { useLive } from './live.ts';
import { QuantizationView } from './quantization.tsx';
import { Scores } from './scores.tsx';
import { Trajectories } from './trajectories.tsx';
import './page.css';

const HEADINGS: Record<Warning['kind'], string> = {
  collapse: 'Collapse',
  'no-signal': 'No signal',
  'growing-length': 'Growing length',
  'non-finite': 'Skipped steps',
  run: 'Warning',
};

function statusOf({ result, stages }: Report): string {
  if (result) return `finished in ${duration(result.seconds)}`;
  const last = stages.at(-1);
  return last ? `unfinished, at step ${last.steps.at(-1)?.step ?? 0} of ${last.id}` : 'no step taken yet';
}

function agreementOf({ result, stages }: Report): string | undefined {
  if (!result || !stages.some(({ kind }) => kind === 'rl' || kind === 'mopd')) return undefined;
  const { maxLogprobGap: gap, comparedTokens: count } = result;
  if (gap > 0) return `sampler and trainer differed by up to ${gap.toExponential(1)}`;
  return count
    ? `sampler and trainer agreed bit for bit on ${count.toLocaleString('en')} tokens`
    : 'no count of tokens compared between sampler and trainer';
}

function Warnings({ warnings }: { warnings: readonly Warning[] }) {
  return (
    <section id="warnings">
      <h2>Warnings</h2>
      {warnings.map(({ kind, stage, message }) => (
        <p key={`${stage} ${message}`} class="warning">
          <b>
            {HEADINGS[kind]}
            {stage && ` in ${stage}`}.
          </b>{' '}
          {message}
        </p>
      ))}
      {warnings.length === 0 && <p>No collapse, no stretch of groups without signal, and no growing length.</p>}
    </section>
  );
}

function Page({ first, isLive }: { first: Report; isLive: boolean }) {
  const { report, trouble } = useLive(first, isLive);
  const { name, base, seed, result, warnings, stages, groups, quantization } = report;
  const draft = stages.find(({ kind }) => kind === 'draft');
  return (
    <main>
      <header>
        <h1>
          {name} {isLive && !trouble && <small class="live">live</small>}
        </h1>
        <p id="status">{[base, `seed ${seed}`, statusOf(report), agreementOf(report)].filter(Boolean).join(' · ')}</p>
        {trouble && <p class="warning">This page is no longer up to date. {trouble}</p>}
      </header>
      {result && result.scores.length > 0 && <Scores scores={result.scores} agreements={result.agreements} />}
      {stages.some(({ kind }) => kind === 'rl') || warnings.length > 0 ? <Warnings warnings={warnings} /> : null}
      {stages.some(({ kind }) => kind !== 'draft') && <Curves stages={stages} />}
      {groups.length > 0 && <Trajectories groups={groups} thumbnails={report.thumbnails} />}
      {quantization && <QuantizationView quantization={quantization} />}
      {draft && <Drafts stage={draft} counts={result?.drafts} />}
    </main>
  );
}

const first: Report = JSON.parse(document.getElementById('report')?.textContent ?? '');
document.title = `${first.name} · temperkit`;
const root = document.body.appendChild(document.createElement('div'));
render(<Page first={first} isLive={'live' in document.body.dataset} />, root);
