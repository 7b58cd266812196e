import { createAssert } from './assert.ts';
import { deepEqual } from './deep-equal.ts';
import { createFs } from './fs.ts';
import type { Host } from './host.ts';
import { type Load, lazy } from './libraries.ts';
import type { GuestProcess } from './process.ts';
import { createReadline } from './readline.ts';
import { createTestRunner } from './test-runner.ts';

export type Builtins = Record<string, () => unknown>;

/** An error as Node prints one, without the frames of this runtime. QuickJS's stacks have no heading of their own. */
export function describeError(error: unknown, load: Load): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : load('inspect').inspect(error);
  const frames = `${error.stack}`.split('\n').filter((line) => /^\s+at /.test(line) && !/node:|\(native\)/.test(line));
  return [`${error.name}: ${error.message}`, ...frames].join('\n');
}

const promisify =
  (work: (...args: unknown[]) => void) =>
  (...args: unknown[]) =>
    new Promise((resolve, reject) =>
      work(...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value))),
    );

/** The modules that a script can `require` by name, each made on first use. */
export function createBuiltins(host: Host, process: GuestProcess, load: Load, timers: object): Builtins {
  const show = (value: unknown) =>
    value instanceof Error ? String(value) : load('inspect').inspect(value, { depth: 6, breakLength: Infinity });
  const assert = lazy(() => createAssert(show));
  const fs = lazy(() => createFs(host, process.cwd));
  const path = lazy(() => Object.assign(load('path'), { posix: load('path') }));
  return {
    assert,
    'assert/strict': () => assert().strict,
    buffer: () => load('buffer'),
    console: () => console,
    events: () => load('events'),
    fs,
    'fs/promises': () => fs().promises,
    os: lazy(() => ({ EOL: '\n', platform: () => 'linux', tmpdir: () => '/tmp', homedir: () => '/tmp' })),
    path,
    'path/posix': path,
    perf_hooks: lazy(() => ({ performance })),
    process: () => process,
    readline: lazy(() => createReadline(process)),
    'node:test': lazy(() => createTestRunner(process, (error) => describeError(error, load))),
    timers: () => timers,
    'timers/promises': lazy(() => ({
      setTimeout: (ms: number, value: unknown) => new Promise((resolve) => setTimeout(resolve, ms, value)),
      setImmediate: (value: unknown) => new Promise((resolve) => setImmediate(resolve, value)),
    })),
    url: lazy(() => ({ fileURLToPath: (url: string) => decodeURIComponent(`${url}`.replace(/^file:\/\//, '')) })),
    util: lazy(() => ({
      inspect: load('inspect').inspect,
      format: load('inspect').format,
      isDeepStrictEqual: (a: unknown, b: unknown) => deepEqual(a, b, true),
      promisify,
      TextEncoder,
      TextDecoder,
    })),
  };
}
