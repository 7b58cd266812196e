import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandLine, printable } from './text.ts';

test('what a terminal would obey is spelled out, and other text is kept', () => {
  expect(printable('\u001b[2Ja\rb\u009b\u202e')).toBe('\\u001b[2Ja\\u000db\\u009b\\u202e');
  expect(printable('é\t漢 👩‍🔬\r\n')).toBe('é\t漢 👩‍🔬\n');
});

test('a suggested command gives a shell exactly its arguments', () => {
  const argument = fc.string({ unit: fc.constantFrom(...'a /\'"$`\\*;~é\n') });
  const property = fc.property(argument, (arg) => {
    const script = `temperkit() { printf '[%s]' "$@"; }; ${commandLine(arg)}`;
    expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(`[${arg}]`);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
