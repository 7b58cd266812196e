import { expect, test } from 'vitest';
import { withoutDeadLinks } from './pages.ts';
import { listPackages } from './workspace.ts';

const packed = (text, page) => withoutDeadLinks(text, page, listPackages());

test.for([
  ['[the roles](../../docs/data.md#columns)', 'the roles (`temperkit/docs/data.md#columns`)'],
  ['[docs/cli.md](../../docs/cli.md)', '`temperkit/docs/cli.md`'],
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
  expect(packed('[Runs](runs.md#resume), [`core`](../packages/core)', 'docs/cli.md')).toBe(
    '[Runs](runs.md#resume), `core` (`@temperkit/core`)',
  );
});

test('an interval that is never closed is no link, however much code follows it', () => {
  const text = `In [0, 1), ${'`a` and '.repeat(200)}the rest.`;
  expect(packed(text, 'packages/core/README.md')).toBe(text);
});
