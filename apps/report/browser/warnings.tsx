import type { Outcome, Report, Warning } from '../src/report.ts';
import { linkTo } from './filter.ts';

/** The attempts that show each fault. */
const EVIDENCE: Record<string, Outcome | undefined> = {
  'learning-rate-too-high': 'failed',
  'budget-too-tight': 'over-budget',
  'replies-cut-off': 'cut-off',
  'judge-failing': 'ungraded',
  'grader-failing': 'ungraded',
};

/** A diagnosis opens with its name. */
export function WarningText({ warning: { name, message } }: { warning: Warning }) {
  const end = name ? message.indexOf(':') + 1 : 0;
  return (
    <>
      <b>{message.slice(0, end)}</b>
      {message.slice(end)}
    </>
  );
}

export function Warnings({ report: { warnings, stages, chunks, status } }: { report: Report }) {
  return (
    <section id="warnings" aria-label="Warnings">
      {warnings.map((warning) => {
        const { name = '', stage, message } = warning;
        return (
          <p key={message} class={name ? 'warning' : 'warning minor'} data-name={name}>
            <WarningText warning={warning} />
            <span class="links">
              {stages.some(({ id, kind }) => id === stage && kind !== 'draft') && (
                <a href={`#stage-${stage}`}>Charts</a>
              )}
              {chunks.some((chunk) => chunk.stage === stage) && (
                <a href={linkTo({ stage, outcome: EVIDENCE[name] })}>Attempts</a>
              )}
            </span>
          </p>
        );
      })}
      {warnings.length === 0 && <p>{status.state === 'running' ? 'No warnings so far.' : 'No warnings.'}</p>}
    </section>
  );
}
