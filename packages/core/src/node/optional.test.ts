import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileFunction, constants } from 'node:vm';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError } from '../errors.ts';
import { ifNotInstalled } from './optional.ts';

const project = mkdtempSync(join(tmpdir(), 'temperkit-optional-'));
afterAll(() => rmSync(project, { recursive: true }));
for (const [name, source] of Object.entries({
  broken: `throw new Error("'broken' crashed")`,
  partial: 'require("absent-part")',
})) {
  mkdirSync(join(project, 'node_modules', name), { recursive: true });
  writeFileSync(join(project, 'node_modules', name, 'index.js'), source);
}

const filename = join(project, 'main.js');
const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;

// Node's own loaders, whose errors are the ones to recognise.
describe.each([
  ['import', compileFunction('return import(name)', ['name'], { filename, importModuleDynamically })],
  ['require', async (name) => createRequire(filename)(name)],
])('under %s', (_, load) => {
  const failure = (name, packages) =>
    load(name)
      .catch(ifNotInstalled('The queue', packages))
      .catch((error) => error);

  test.each(['@scope/absent', '@scope/absent/client/index.js'])('%s gets the command that adds it', async (name) => {
    const error = await failure(name, ['other@5', '@scope/absent@1.2.0']);
    expect(InputError.is(error)).toBe(true);
    expect(error.message).toBe(
      'The queue needs @scope/absent, which is not installed. Run: npm install other@5 @scope/absent@1.2.0',
    );
  });

  test.each([
    ['broken', "'broken' crashed"],
    ['partial', "Cannot find module 'absent-part'"],
  ])('a package that is installed but %s keeps its own error', async (name, message) => {
    const error = await failure(name, [`${name}@1`, 'absent@1']);
    expect([InputError.is(error), error.message]).toEqual([false, expect.stringContaining(message)]);
  });
});
