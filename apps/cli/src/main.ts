#!/usr/bin/env node
import { codeOf, InputError, messageOf, TemperkitError } from '@temperkit/core';
import { Command, CommanderError } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { chatCommand } from './commands/chat.ts';
import { dataCommand } from './commands/data.ts';
import { doctorCommand } from './commands/doctor.ts';
import { evalCommand } from './commands/eval.ts';
import { exportCommand } from './commands/export.ts';
import { initCommand } from './commands/init.ts';
import { judgeCommand } from './commands/judge.ts';
import { pushCommand } from './commands/push.ts';
import { quantizeCommand } from './commands/quantize.ts';
import { reportCommand } from './commands/report.ts';
import { runCommand } from './commands/run.ts';
import { scoreCommand } from './commands/score.ts';
import { serveCommand } from './commands/serve.ts';
import { tasksCommand } from './commands/tasks.ts';
import { trainCommand } from './commands/train.ts';
import { workerCommand } from './commands/worker.ts';
import { Interrupted } from './interrupts.ts';
import { printable } from './terminal/text.ts';

const OUT_OF_MEMORY =
  'A run keeps its last checkpoint. Resume it with a lower runtime.memory, which makes batches and caches smaller, or on another device.';

const program = new Command('temperkit')
  .description(manifest.description)
  .version(manifest.version)
  .option('--json', 'print one JSON value on standard output')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help for usage.')
  .exitOverride();
const commands = [
  trainCommand,
  runCommand,
  initCommand,
  reportCommand,
  evalCommand,
  chatCommand,
  serveCommand,
  workerCommand,
  scoreCommand,
  exportCommand,
  pushCommand,
  quantizeCommand,
  judgeCommand,
  dataCommand,
  tasksCommand,
  doctorCommand,
];
for (const add of commands) add(program);

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Interrupted) {
    console.error(error.message);
    return error.exitCode;
  }
  // A stack helps only with a bug of ours.
  const unforeseen = error instanceof Error && !TemperkitError.is(error) && !codeOf(error);
  console.error(printable(`error: ${unforeseen ? error.stack : messageOf(error)}`));
  // An error from a worker, or from the engine's thread, keeps only its message.
  if (/out of (GPU )?memory: asked for/.test(messageOf(error))) console.error(OUT_OF_MEMORY);
  return InputError.is(error) ? 2 : 1;
}

const streams = [process.stdout, process.stderr];
for (const stream of streams) {
  // A reader that has gone, as with `| head`, is no reason to lose a run.
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
}

// Node would exit with 13 and no word. A run finds this sooner, and saves its steps.
let isIdle = false;
process.on('beforeExit', () => {
  isIdle = true;
});
const reportIdle = (): void => {
  if (!isIdle) return;
  console.error('error: Something waits for a promise that can never settle. Look for it in the files that you named.');
  process.exitCode = 1;
};
process.on('exit', reportIdle);

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = explain(error);
}
process.off('exit', reportIdle);
// A user's reward file may have left a timer or a socket open.
await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
process.exit();
