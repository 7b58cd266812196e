import { expect, test } from 'vitest';
import { readConversations, readTasks } from './read.ts';
import { save } from './testing/scratch.ts';

test('a class is trained and graded in its commonest spelling', async () => {
  const typed = ['BILLING', 'Billing', 'billing.', 'Billing', 'Ｂｉｌｌｉｎｇ', 'C++', 'C#', 'c#'];
  const file = save('a.csv', `Text,Team\n${typed.map((team, i) => `Hello ${i},${team}`).join('\n')}`);
  const options = { map: 'prompt=text,class=team' };
  const expected = [...Array(5).fill('Billing'), 'C++', 'C#', 'C#'];
  expect((await readTasks(file, options)).tasks.map(({ answer }) => answer)).toEqual(expected);
  expect((await readConversations(file, options)).conversations.map(({ messages }) => messages[1].content)).toEqual(
    expected,
  );
});
