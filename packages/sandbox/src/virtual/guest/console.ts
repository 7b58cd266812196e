import { describeError } from './builtins.ts';
import type { Load } from './libraries.ts';

type Write = (text: string) => void;

export function createConsole(out: Write, err: Write, load: Load, now: () => number) {
  let indent = '';
  const counts = new Map<string, number>();
  const starts = new Map<string, number>();

  const isPlain = (value: unknown) =>
    typeof value === 'string' || typeof value === 'boolean' || (typeof value === 'number' && !Object.is(value, -0));
  const format = (args: unknown[]) =>
    args.every(isPlain) && !(args.length > 1 && `${args[0]}`.includes('%'))
      ? args.join(' ')
      : load('inspect').format(...args.map((arg) => (arg instanceof Error ? describeError(arg, load) : arg)));
  const printer =
    (write: Write) =>
    (...args: unknown[]) =>
      write(`${indent ? format(args).replace(/^/gm, indent) : format(args)}\n`);
  const [log, error] = [printer(out), printer(err)];

  const console = {
    log,
    info: log,
    debug: log,
    table: log,
    error,
    warn: error,
    trace: (...args: unknown[]) => error(`Trace: ${format(args)}`),
    dir: (value: unknown, options?: object) => log(load('inspect').inspect(value, options)),
    assert(condition: unknown, ...args: unknown[]) {
      if (!condition) console.warn(args.length > 0 ? `Assertion failed: ${format(args)}` : 'Assertion failed');
    },
    count(label = 'default') {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log(`${label}: ${counts.get(label)}`);
    },
    group(...args: unknown[]) {
      if (args.length > 0) log(...args);
      indent += '  ';
    },
    groupEnd() {
      indent = indent.slice(2);
    },
    time: (label = 'default') => void starts.set(label, now()),
    timeEnd: (label = 'default') => log(`${label}: ${(now() - (starts.get(label) ?? now())).toFixed(3)}ms`),
  };
  return console;
}
