import type { Overview, Status } from '../src/report.ts';
import { duration } from './format.ts';

/** A process that took this share of its machine was most likely killed for it. */
const FULL_SHARE = 0.8;
const RESUME = 'Run the same command again to resume it from its last checkpoint.';

const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;

function placeOf({ status, stages }: Overview): string {
  const id = status.stage ?? (status.state === 'running' ? undefined : stages.at(-1)?.id);
  const step = stages.find((stage) => stage.id === id)?.steps.at(-1)?.step;
  return id ? `in ${id}${step ? `, after step ${step}` : ''}` : 'before its first stage';
}

function causeOfDeath({ memory }: Status): string {
  const killed = 'Its process was killed from outside, with no time to save';
  if (!memory) return `${killed}.`;
  const used = `it was using ${gigabytes(memory.usedBytes)} of the machine's ${gigabytes(memory.machineBytes)}`;
  return memory.usedBytes > FULL_SHARE * memory.machineBytes
    ? `${killed}, most likely for lack of memory: ${used}. Set runtime.memory lower.`
    : `${killed}, as by SIGKILL, a crash or a restart. When last seen ${used}.`;
}

export const briefStatus = (run: Overview): string =>
  run.status.state === 'finished' && run.result
    ? `finished in ${duration(run.result.seconds)}`
    : `${run.status.state} ${run.status.state === 'finished' ? '' : placeOf(run)}`.trim();

/** Why a run that has not finished is no longer going. */
export function Ending({ run }: { run: Overview }) {
  const { status } = run;
  if (status.state === 'finished' || status.state === 'running') return null;
  const [verb, cause] = {
    stopped: ['was stopped', ''],
    failed: ['died', 'It failed with this error:'],
    killed: ['died', causeOfDeath(status)],
  }[status.state];
  return (
    <div id="ending" class={status.state === 'stopped' ? 'warning' : 'warning fatal'} role="alert">
      <b>
        The run {verb} {placeOf(run)}.
      </b>{' '}
      {cause} {status.error && <pre>{status.error}</pre>} {RESUME}
    </div>
  );
}
