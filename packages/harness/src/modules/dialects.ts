/** The same tools, as other programs would name them and show their results. */
import type { Modules, ResultsModule } from './types.ts';

const wordsOf = (name: string): string[] => name.split(/[_-]+|(?<=[a-z])(?=[A-Z])/).filter(Boolean);
const pascal = (name: string): string =>
  wordsOf(name)
    .map((word) => word.replace(/^./, (first) => first.toUpperCase()))
    .join('');

export const NAMES = {
  plain: (name) => name,
  camel: (name) => pascal(name).replace(/^./, (first) => first.toLowerCase()),
  pascal,
  kebab: (name) => wordsOf(name).join('-').toLowerCase(),
  upper: (name) => wordsOf(name).join('_').toUpperCase(),
  reversed: (name) => wordsOf(name).reverse().join('_'),
  suffixed: (name) => `${name}_tool`,
  mcp: (name) => `mcp__task__${name}`,
} satisfies Modules['names'];

const between = (before: string, after = ''): ResultsModule => ({
  write: (text) => before + text + after,
  read: (shown) => shown.slice(before.length, shown.length - after.length),
});

export const RESULTS = {
  plain: between(''),
  json: { write: (output) => JSON.stringify({ output }), read: (shown) => JSON.parse(shown).output },
  tags: between('<result>\n', '\n</result>'),
  fenced: between('```text\n', '\n```'),
  labeled: between('The call returned:\n'),
} satisfies Modules['results'];
