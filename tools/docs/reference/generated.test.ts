/** `npm run docs` writes these files again. */
import { join } from 'node:path';
import { recipeJsonSchema } from '@temperkit/pipeline';
import { expect, test } from 'vitest';
import { createProgram } from '../../../apps/cli/src/program.ts';
import { ROOT } from '../../release/workspace.ts';
import { FILES, REFERENCE } from '../pages.ts';
import { apiPages } from './api.ts';
import { commandsPage, withSubcommands } from './commands.ts';
import { MARK } from './markdown.ts';
import { settingsPage } from './settings.ts';

const pages = {
  [`${REFERENCE}/settings.md`]: settingsPage(recipeJsonSchema()),
  [`${REFERENCE}/commands.md`]: commandsPage(createProgram()),
  ...Object.fromEntries(Object.entries(apiPages()).map(([name, text]) => [`${REFERENCE}/api/${name}`, text])),
};

test.for(Object.keys(pages))('%s is up to date, or else `npm run docs` writes it', async (page) => {
  expect(pages[page]).toContain(MARK);
  await expect(pages[page]).toMatchFileSnapshot(join(ROOT, page));
});

// It also fails on a missing page, whose snapshot vitest would write and pass.
test('the reference has the generated pages and no others', () => {
  expect(FILES.filter((path) => path.startsWith(`${REFERENCE}/`))).toEqual(Object.keys(pages).sort());
});

test('every command, argument and option says what it is for', () => {
  const commands = withSubcommands(createProgram());
  const parameters = commands.flatMap(({ registeredArguments, options }) => [...registeredArguments, ...options]);
  expect(parameters.filter(({ description }) => /^(default: |$)/.test(description)).map((one) => one.name())).toEqual(
    [],
  );
  expect(commands.filter((one) => one.commands.length === 0 && !one.summary()).map((one) => one.name())).toEqual([]);
});

test('recipe.schema.json is as the schema says', async () => {
  const text = `${JSON.stringify(recipeJsonSchema(), null, 2)}\n`;
  await expect(text).toMatchFileSnapshot(join(ROOT, 'packages/pipeline/recipe.schema.json'));
});
