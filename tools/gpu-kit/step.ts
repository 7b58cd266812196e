/** Runs one of the kit's programs, within a time limit. */
import { spawnSync } from 'node:child_process';
import { type Line, lineSchema } from './lines.ts';

export interface Step {
  command: readonly string[];
  seconds: number;
  env: NodeJS.ProcessEnv;
  /** Whether its output is one JSON value over many lines. */
  isOneValue?: boolean;
}

export interface Outcome {
  status: 'passed' | 'failed' | 'out of time' | 'skipped';
  seconds: number;
  results: Line[];
  /** The end of its standard error, unless it passed. */
  log?: string;
}

const KEPT_LOG = 4000;

export function runStep({ command: [program = '', ...args], seconds, env, isOneValue }: Step, cwd: string): Outcome {
  const start = performance.now();
  const limits = {
    timeout: Math.max(1, Math.round(1000 * seconds)),
    killSignal: 'SIGKILL',
    maxBuffer: 2 ** 26,
  } as const;
  const ran = spawnSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'], ...limits });
  const code = (ran.error as NodeJS.ErrnoException | undefined)?.code;
  const taken = Math.round(performance.now() - start) / 1000;
  if (code === 'ENOENT') return { status: 'skipped', seconds: taken, results: [], log: `There is no ${program}.` };

  // A program that was killed may have left half a line.
  const texts = (isOneValue ? [ran.stdout.trim()] : ran.stdout.split('\n')).filter((text) => /^\{.*\}$/s.test(text));
  const results = texts.map((text) => lineSchema.parse(JSON.parse(text)));
  const skipped = results.find((line) => line.skipped)?.skipped;
  if (skipped) return { status: 'skipped', seconds: taken, results: [], log: skipped };
  const matches = results.every((line) => line.matches !== false);
  if (matches && ran.status === 0) return { status: 'passed', seconds: taken, results };
  const status = matches && code === 'ETIMEDOUT' ? 'out of time' : 'failed';
  return { status, seconds: taken, results, log: ran.stderr.slice(-KEPT_LOG) };
}
