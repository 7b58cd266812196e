/** Runs inside QuickJS, and makes it look enough like Node for ordinary scripts and their tests. */
import { createBuiltins, describeError } from './virtual/guest/builtins.ts';
import { createConsole } from './virtual/guest/console.ts';
import type { Host, Program } from './virtual/guest/host.ts';
import { createLoader, type Load } from './virtual/guest/libraries.ts';
import { createMissingWatch } from './virtual/guest/missing.ts';
import { createModules } from './virtual/guest/modules.ts';
import { createProcess } from './virtual/guest/process.ts';
import { createTimers } from './virtual/guest/timers.ts';

/** Node's exit code for a top-level `await` that never settles. */
const UNSETTLED = 13;

/** Returns the steps that the worker's event loop calls. `main` and `turn` return the time to wait. */
export function boot(host: Host, programJson: string) {
  const program: Program = JSON.parse(programJson);
  const missing = createMissingWatch(host);
  const loadLibrary = createLoader(host);
  const load: Load = (name) => missing.quietly(() => loadLibrary(name));
  const process = createProcess(host, program);
  const { exit } = process;
  const timers = createTimers(host.now);
  const console = createConsole(
    (text) => process.stdout.write(text),
    (text) => process.stderr.write(text),
    load,
    host.now,
  );
  const define = (name: string, value: unknown) =>
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  const performance = { now: () => host.now(), timeOrigin: Date.now() };
  const globals = { global: globalThis, process, console, performance, ...timers.globals };
  for (const [name, value] of Object.entries(globals)) define(name, value);
  Object.defineProperty(globalThis, 'Buffer', {
    get: () => load('buffer').Buffer,
    set: (value) => define('Buffer', value),
    configurable: true,
  });
  for (const [name, object] of Object.entries({ globalThis, process, console })) missing.members(name, object);
  const builtins = Object.entries(createBuiltins(host, process, load, timers.globals));
  const modules = createModules(
    host,
    Object.fromEntries(builtins.map(([name, make]) => [name, () => missing.members(name, make())])),
  );
  let unsettled = 0;

  function uncaught(error: unknown, event = 'uncaughtException'): number {
    if (process.emit(event, error) || process.emit('uncaughtException', error)) return 0;
    host.print('stderr', `${describeError(error, load)}\n`);
    return exit(1);
  }

  function track(ending: Promise<unknown> | undefined): void {
    if (!ending) return;
    unsettled++;
    ending.catch((error) => uncaught(error)).then(() => unsettled--);
  }

  function start(): void {
    const { action, paths } = program;
    const inline = () => program.source ?? new TextDecoder().decode(host.stdin());
    const inlineId = `${program.cwd}/[eval]`;
    if (action === 'version') console.log(process.version);
    else if (action === 'check') modules.check(paths[0] ? host.source(paths[0]) : inline(), paths[0] ?? inlineId);
    else if (action === 'test' || paths.length > 0) for (const path of paths) track(modules.runFile(path));
    else {
      const { value, ending } = modules.runSource(inline(), inlineId);
      track(ending);
      if (action === 'print') console.log(value);
    }
  }

  const guarded = (step: () => number) => () => {
    try {
      return step();
    } catch (error) {
      return uncaught(error);
    }
  };

  return {
    locate: modules.locate,
    moduleSource: modules.moduleSource,
    uncaught,
    main: guarded(() => {
      start();
      return 0;
    }),
    turn: guarded(() => timers.turn() ?? exit(process.exitCode ?? (unsettled > 0 ? UNSETTLED : 0))),
  };
}
