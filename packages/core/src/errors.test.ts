import { readFile } from 'node:fs/promises';
import { expect, it, vi } from 'vitest';
import { codeOf, InputError, messageOf, OutageError, TemperkitError } from './errors.ts';

it("tells a caller's mistake from an outage and a failure, and all from other errors", () => {
  const thrown = [new InputError('a'), new OutageError('b'), new TemperkitError('c'), new Error('d'), null];
  expect(thrown.map(InputError.is)).toEqual([true, false, false, false, false]);
  expect(thrown.map(OutageError.is)).toEqual([false, true, false, false, false]);
  expect(thrown.map(TemperkitError.is)).toEqual([true, true, true, false, false]);
});

it('recognises errors from a second copy of the package', async () => {
  vi.resetModules();
  const error = new (await import('./errors.ts')).InputError('a');
  expect([error instanceof InputError, InputError.is(error)]).toEqual([false, true]);
});

it('reads the message and code of anything thrown', async () => {
  const missing = await readFile(new URL('absent', import.meta.url)).catch((error: unknown) => error);
  expect([missing, new Error('a'), 'text'].map(codeOf)).toEqual(['ENOENT', undefined, undefined]);
  expect([new Error('a'), 'text', undefined].map(messageOf)).toEqual(['a', 'text', 'undefined']);
});
