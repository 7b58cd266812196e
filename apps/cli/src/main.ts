#!/usr/bin/env node
import { codeOf, InputError, messageOf, TemperkitError } from '@temperkit/core';
import { CommanderError } from 'commander';
import { Interrupted } from './interrupts.ts';
import { createProgram } from './program.ts';
import { printable } from './terminal/text.ts';

const OUT_OF_MEMORY =
  'A run keeps its last checkpoint. Resume it with a lower runtime.memory, which makes batches and caches smaller, or on another device.';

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
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = explain(error);
}
process.off('exit', reportIdle);
// A user's reward file may have left a timer or a socket open.
await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
process.exit();
