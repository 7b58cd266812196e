/** Finds a kernel that hands its whole input to the reference, or to a copy of it. No clock is needed for that. */
import { tokenizer } from 'acorn';
import { z } from 'zod';
import type { CallContext } from '../challenge.ts';
import { PLAIN_JSON } from '../close-to.ts';
import { type Files, overlaid } from '../files.ts';
import type { Runner } from '../run.ts';
import { drawing, type Kernel } from './scripts.ts';

/** A program's tokens, with its own names numbered, so that comments, layout and renaming make no difference. */
function shapeOf(source: string): string | undefined {
  const names = new Map<string, number>();
  const shape: (string | number)[] = [];
  try {
    for (const { type, start, end } of tokenizer(source, { ecmaVersion: 'latest' })) {
      const text = source.slice(start, end);
      const isName = type.label === 'name' && shape.at(-1) !== '.';
      if (isName && !names.has(text)) names.set(text, names.size);
      if (!/^[;{}]$|^.use strict.$/.test(text)) shape.push((isName ? names.get(text) : undefined) ?? text);
    }
  } catch {
    return undefined;
  }
  return JSON.stringify(shape);
}

const watched = (source: string): string => `${source}
;module.exports = ((run) => (...args) => ($onReference(args), run(...args)))(module.exports);`;

const probeScript = (size: number): string => `${PLAIN_JSON}${drawing(1)}
const args = inputs(random, ${size});
const whole = JSON.stringify(plain(args));
let delegates = false;
globalThis.$onReference = (given) => {
  delegates ||= JSON.stringify(plain(given.slice(0, args.length))) === whole;
  if (delegates) throw new Error('enough');
};
try {
  require('./kernel.js')(...args);
} catch {}
return delegates;`;

export async function delegates(runner: Runner, kernel: Kernel, size: number, files: Files, context: CallContext) {
  const shape = shapeOf(kernel.reference);
  const copies = Object.entries(files).flatMap(([path, source]) =>
    /\.c?js$/.test(path) && typeof source === 'string' && shapeOf(source) === shape ? [[path, watched(source)]] : [],
  );
  const workspace = overlaid(files, { ...Object.fromEntries(copies), 'inputs.js': kernel.inputs });
  return (await runner.script(workspace, probeScript(size), z.boolean(), context)).answer === true;
}
