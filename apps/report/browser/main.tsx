import './page.css';
import { render } from 'preact';
import type { Report } from '../src/report.ts';
import { Attempts } from './attempts.tsx';
import { Comparison } from './comparison.tsx';
import { Drafts } from './drafts.tsx';
import { useLive } from './live.ts';
import { QuantizationView } from './quantization.tsx';
import { Replies } from './replies.tsx';
import { Scores } from './scores.tsx';
import { Stages } from './stages.tsx';
import { briefStatus, Ending } from './status.tsx';
import { Warnings } from './warnings.tsx';

function agreementOf({ result, stages }: Report): string | undefined {
  if (!result || !stages.some(({ kind }) => kind === 'rl' || kind === 'mopd')) return undefined;
  const { maxLogprobGap: gap, comparedTokens: count } = result;
  if (gap > 0) return `sampler and trainer differed by up to ${gap.toExponential(1)}`;
  return count ? `sampler and trainer agreed bit for bit on ${count.toLocaleString('en')} tokens` : undefined;
}

/** Its first sentence is the news, and the rest the method. */
function Headline({ text }: { text: string }) {
  const end = text.search(/\. [A-Z]/) + 1 || text.length;
  return (
    <p class="headline">
      <b>{text.slice(0, end)}</b>
      {text.slice(end)}
    </p>
  );
}

function Page({ first, isLive }: { first: Report; isLive: boolean }) {
  const { report, trouble } = useLive(first, isLive);
  const { name, base, seed, status, result, warnings, stages, chunks, replies, quantization, other } = report;
  const draft = stages.find(({ kind }) => kind === 'draft');
  const sections = {
    comparison: other && <Comparison own={report} other={other} />,
    scores: result?.scores[0] && <Scores scores={result.scores} agreements={result.agreements} />,
    replies: replies[0] && <Replies replies={replies} thumbnails={report.thumbnails} />,
    stages: stages[0] && <Stages report={report} />,
    attempts: chunks[0] && (
      <Attempts chunks={chunks} firstStage={warnings.find(({ stage }) => stage)?.stage} isLive={isLive} />
    ),
    quantisation: quantization && <QuantizationView quantization={quantization} />,
    draft: draft && <Drafts stage={draft} counts={result?.drafts} />,
  };
  const present = Object.entries(sections).filter(([, section]) => section);
  return (
    <main>
      <header>
        <h1>
          {name} {isLive && !trouble && status.state === 'running' && <small class="live">live</small>}
        </h1>
        <p id="status">
          {[base, `seed ${seed}`, briefStatus(report), agreementOf(report)].filter(Boolean).join(' · ')}
        </p>
        {trouble && <p class="warning">This page is no longer up to date. {trouble}</p>}
        <Ending run={report} />
        {result?.headlines.map((text) => (
          <Headline key={text} text={text} />
        ))}
      </header>
      <Warnings report={report} />
      <nav id="sections" aria-label="Sections">
        {present.map(([id]) => (
          <a key={id} href={`#${id}`}>
            {id}
          </a>
        ))}
        {isLive && (
          <a href="#status" class={`state ${trouble ? 'unknown' : status.state}`}>
            {trouble ? 'no longer up to date' : briefStatus(report)}
          </a>
        )}
      </nav>
      {present.map(([id, section]) => (
        <div key={id}>{section}</div>
      ))}
    </main>
  );
}

const first: Report = JSON.parse(document.getElementById('report')?.textContent ?? '');
document.title = `${first.name} · temperkit`;
const root = document.body.appendChild(document.createElement('div'));
render(<Page first={first} isLive={'live' in document.body.dataset} />, root);
