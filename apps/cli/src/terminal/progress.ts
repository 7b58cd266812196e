import { SingleBar } from 'cli-progress';
import { formatDuration, printable } from './text.ts';

export interface Activity {
  label: string;
  done: number;
  total: number;
  /** By default at the pace since the activity was first shown. */
  secondsLeft?: number | null;
  detail?: string;
  format?: (amount: number) => string;
  /** It leaves no line behind, and without a terminal shows only when it takes long. */
  fleeting?: boolean;
  /** Without a terminal, its lines come sooner: nothing else has yet shown that the command is working. */
  eager?: boolean;
}

export interface Progress {
  show(activity: Activity): void;
  /** Prints a line that stays. */
  say(line: string): void;
  /** Takes the bar off the screen. */
  clear(): void;
}

/** Without a terminal, a line is printed at each tenth of an activity, and at least this often. */
const LONGEST_SILENCE_MS = 30_000;
/** An eager activity has its first line after this long, and the others at growing intervals. */
const SHORTEST_SILENCE_MS = 1500;

/** One bar at a time on a terminal, and plain lines anywhere else. A finished activity leaves one line behind. */
export function createProgress(stream: NodeJS.WriteStream): Progress {
  const interactive = stream.isTTY && process.env.TERM !== 'dumb';
  const started = new Map<string, { at: number; done: number; tenth: number }>();
  let bar: SingleBar | undefined;
  let lastLine = performance.now();

  const clear = (): void => {
    bar?.stop();
    bar = undefined;
  };
  const say = (line: string): void => {
    clear();
    stream.write(`${printable(line)}\n`);
    lastLine = performance.now();
  };
  const draw = (done: number, total: number, payload: { label: string; status: string }): void => {
    if (bar) {
      bar.setTotal(total);
      bar.update(done, payload);
      return;
    }
    // With `linewrap` the library cuts long lines itself, and a kill leaves no terminal mode to restore.
    const look = { format: '{label} {bar} {status}', barsize: 16, barCompleteChar: '█', barIncompleteChar: '░' };
    bar = new SingleBar({ ...look, stream, clearOnComplete: true, linewrap: true, gracefulExit: false });
    bar.start(total, done, payload);
  };

  const show = ({ label, done, total, secondsLeft, detail, format = String, fleeting, eager }: Activity): void => {
    const now = performance.now();
    const start = started.get(label) ?? { at: now, done, tenth: 0 };
    started.set(label, start);
    const paced = done > start.done ? (((now - start.at) / 1000) * (total - done)) / (done - start.done) : null;
    const left = done < total ? (secondsLeft ?? paced) : null;
    const status = [`${format(done)}/${format(total)}`, left !== null && `${formatDuration(left)} left`, detail]
      .filter(Boolean)
      .join('  ');
    const tenth = Math.floor((10 * done) / total);
    if (done >= total) started.delete(label);
    const silence = now - Math.max(lastLine, eager ? start.at : 0);
    const patience = eager ? Math.max(SHORTEST_SILENCE_MS, (now - start.at) / 4) : LONGEST_SILENCE_MS;
    const isOverdue = silence > Math.min(patience, LONGEST_SILENCE_MS);
    if (interactive && (done < total || fleeting)) draw(done, total, { label: printable(label), status });
    else if ((tenth > start.tenth && !fleeting) || isOverdue) say(`${label} ${status}`);
    start.tenth = tenth;
  };
  return { show, say, clear };
}
