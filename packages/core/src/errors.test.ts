import { readFile } from 'node:fs/promises';
import { expect, it, vi } from 'vitest';
import { codeOf, InputError, messageOf, TemperkitError } from './errors.ts';

it("tells a caller's mistake from a failure, and both from other errors", () => {
  const thrown = [new InputError('a'), new TemperkitError('b'), new Error('c'), null];
  expect(thrown.map(InputError.is)).toEqual([true, false, false, false]);
  expect(thrown.map(TemperkitError.is)).toEqual([true, true, false, false]);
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
