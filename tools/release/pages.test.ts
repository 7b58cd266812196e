import { expect, test } from 'vitest';
import { withoutDeadLinks } from './pages.ts';
import { listPackages } from './workspace.ts';

const packed = (text, page) => withoutDeadLinks(text, page, listPackages());

test.for([
  [
    '[the roles](../../docs/guides/prepare-data.md#columns)',
    'the roles (`temperkit/docs/guides/prepare-data.md#columns`)',
  ],
  ['[docs/tutorial.md](../../docs/tutorial.md)', '`temperkit/docs/tutorial.md`'],
  ['[`runRecipe`](../pipeline)', '`runRecipe` (`@temperkit/pipeline`)'],
  ['[`@temperkit/native`](../../native)', '`@temperkit/native`'],
  ['[a\nstage](../trainer/README.md#a-stage)', 'a\nstage (`@temperkit/trainer/README.md#a-stage`)'],
  ['[`rows[0]`](src/row.ts)', '`rows[0]` (`packages/core/src/row.ts` in the source repository)'],
  ['![a chart](../../docs/mini.png)', 'a chart (`temperkit/docs/mini.png`)'],
])('in a README, %j names where its target is found', ([link, expected]) => {
  expect(packed(`In [0, 1), see ${link}.`, 'packages/core/README.md')).toBe(`In [0, 1), see ${expected}.`);
});

test.for(['[here](#tools)', '[there](https://example.com/a#b)', '`tools[0](input)`', '```ts\ntools[0](input);\n```'])(
  '%j stays as it is',
  (text) => expect(packed(text, 'packages/core/README.md')).toBe(text),
);

test('the manual keeps the links between its own pages', () => {
  expect(packed('[Runs](../concepts.md#runs), [`core`](../../packages/core)', 'docs/guides/install.md')).toBe(
    '[Runs](../concepts.md#runs), `core` (`@temperkit/core`)',
  );
});

test('an interval that is never closed is no link, however much code follows it', () => {
  const text = `In [0, 1), ${'`a` and '.repeat(200)}the rest.`;
  expect(packed(text, 'packages/core/README.md')).toBe(text);
});
