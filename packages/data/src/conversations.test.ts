import { describe, expect, it } from 'vitest';
import { readConversations, readRows, readTasks } from './index.ts';
import { assistant, trained, user } from './testing/rows.ts';
import { saveLines } from './testing/scratch.ts';

const system = { role: 'system', content: 's' };
const context = (content: string) => assistant(content, { weight: 0 });
const thought = (content: string, reasoning_content: string) => assistant(content, { reasoning_content });

describe('loss flags', () => {
  const corrected = (flag: object) => [user('q'), assistant('wrong', flag), user('again'), assistant('right')];

  it.each([
    { weight: 0 },
    { loss_mask: 0 },
    { loss: false },
    { train: 'False' },
    { training: false },
    { masked: true },
  ])('%j makes a turn context', async (flag) => {
    expect(await trained({ messages: corrected(flag) })).toEqual(corrected({ weight: 0 }));
  });

  it('can be a column, with a flag for each message or each reply', async () => {
    for (const loss_mask of [[0, 0, 0, 1], [false, true], '[0, 1]']) {
      expect(await trained({ messages: corrected({}), loss_mask })).toEqual(corrected({ weight: 0 }));
    }
  });

  it('change nothing on a prompt, or when they say to train', async () => {
    const messages = [user('q', { weight: 0 }), assistant('a', { loss: true, masked: false, weight: null })];
    expect(await trained({ messages })).toEqual([user('q'), assistant('a')]);
  });

  it('stay out of a task, whose answer is never a reply that is not trained', async () => {
    const { tasks } = await readTasks(
      saveLines({ messages: [...corrected({ weight: 0 }).slice(0, 3), context('no')] }),
    );
    expect(tasks).toEqual([{ id: expect.any(String), line: 1, messages: corrected({}).slice(0, 3) }]);
  });
});

describe('a label', () => {
  const good = { prompt: 'q', completion: 'right', label: true };

  it.each([
    { prompt: 'q', completion: 'wrong', label: false },
    { prompt: 'q', completion: 'wrong', label: 0 },
    { prompt: 'q', response: 'wrong', label: 'undesirable' },
    { question: 'q', answer: 'wrong', label: false },
    { instruction: 'q', output: 'wrong', kto_tag: false },
    { prompt: [user('1'), assistant('2'), user('q')], completion: [assistant('wrong')], label: false },
    { messages: [user('q'), assistant('wrong')], label: 'FALSE' },
  ])('leaves %j out of SFT, and counts it', async (bad) => {
    const { conversations, skipped, unused } = await readConversations(saveLines(good, bad));
    expect(conversations.map(({ line }) => line)).toEqual([1]);
    expect(skipped).toEqual([{ line: 2, reason: expect.stringContaining('not to be trained') }]);
    expect(unused).toEqual([]);
  });

  it('is no verdict where it is a class, or where the map says so', async () => {
    const file = saveLines(
      { prompt: 'q', completion: 'false', label: false },
      { prompt: 'q', completion: 'sport', label: 3 },
      { question: 'q', answer: 'negative', label: 0 },
    );
    expect(await readConversations(file)).toMatchObject({ skipped: [], unused: ['label'] });
    expect(await trained({ ...good, label: false }, 'label=')).toEqual([user('q'), assistant('right')]);
  });
});

describe('preference rows', () => {
  const history = [user('1'), assistant('2'), user('q')];
  const rejected = 'bad';

  it.each<[string, object, unknown[]]>([
    ['text', { system: 's', question: 'q', chosen: 'a' }, [system, user('q'), assistant('a')]],
    [
      'one ShareGPT turn',
      { conversations: history, chosen: { from: 'gpt', value: 'a' } },
      [...history, assistant('a')],
    ],
    ['a list of replies', { prompt: history, chosen: [assistant('a')] }, [...history, assistant('a')]],
    [
      'JSON text',
      { prompt: JSON.stringify(history), chosen: JSON.stringify([assistant('a')]) },
      [...history, assistant('a')],
    ],
    ['a whole conversation', { chosen: [...history, assistant('a')] }, [...history, assistant('a')]],
    ['the prompt again', { prompt: 'q', chosen: [...history, assistant('a')] }, [...history, assistant('a')]],
    ['the last question again', { prompt: history, chosen: [user('q'), assistant('a')] }, [...history, assistant('a')]],
    [
      'a reply in place of the one in messages',
      { messages: [user('q'), assistant('bad')], chosen: [user('q'), assistant('a')] },
      [user('q'), assistant('a')],
    ],
    [
      'a transcript',
      { chosen: '\n\nHuman: 1\n\nAssistant: 2\n\nHuman: q\n\nAssistant: a' },
      [...history, assistant('a')],
    ],
    [
      "OpenAI's shape",
      { input: { messages: history }, preferred_output: [assistant('a')] },
      [...history, assistant('a')],
    ],
  ])('train chosen as %s', async (_, row, messages) => {
    const expected = messages.map((turn) => (turn === history[1] ? context('2') : turn));
    expect(await trained({ ...row, rejected })).toEqual(expected);
  });

  it('train every turn of chosen from where it leaves rejected, even if rejected cannot be read', async () => {
    const chosen = [...history, assistant('a'), user('more'), assistant('b')];
    expect(await trained({ chosen, rejected: [...history, assistant('bad')] })).toEqual(chosen.with(1, context('2')));
    expect(await trained({ prompt: 'q', chosen: 'a', rejected: [{ role: 'nobody' }] })).toEqual([
      user('q'),
      assistant('a'),
    ]);
  });

  it('keep both replies for a judge, and give a task no answer', async () => {
    const file = saveLines({ prompt: 'q', chosen: 'a', rejected });
    expect(await readRows(file)).toMatchObject({
      rows: [{ metadata: { chosen: 'a', rejected } }],
      unused: ['rejected'],
    });
    expect((await readTasks(file)).tasks[0]).not.toHaveProperty('answer');
  });

  it('never train the history alone', async () => {
    await expect(trained({ messages: history, chosen: '', rejected })).rejects.toThrow('"chosen" is empty');
    await expect(trained({ chosen: [...history, assistant('')], rejected })).rejects.toThrow('no reply to learn from');
  });
});

describe('history', () => {
  it.each([[[['1', '2']]], ['[["1", "2"]]'], [[user('1'), assistant('2')]], [[{ user: '1', assistant: '2' }]]])(
    '%j goes between the system prompt and the question',
    async (history) => {
      const messages = [system, user('1'), assistant('2'), user('q'), assistant('a')];
      expect(await trained({ system: 's', instruction: 'q', output: 'a', history })).toEqual(messages);
    },
  );

  it('is named as unused where it is no conversation, and refused where it is a broken one', async () => {
    const row = { prompt: 'q', completion: 'a' };
    const file = saveLines(
      { ...row, history: 'Smoker.' },
      { ...row, history: [] },
      { ...row, history: "[['1', '2']]" },
    );
    expect(await readConversations(file)).toMatchObject({ skipped: [{ line: 3 }], unused: ['history'] });
  });
});

describe('thinking', () => {
  const chat = (reply: unknown) => ({ messages: [user('q'), assistant(reply)] });

  it.each<[string, object, object]>([
    ['in a column beside messages', { ...chat('a'), reasoning: 't' }, thought('a', 't')],
    ['in a column with tags', { ...chat('a'), thinking: '<think>\nt\n</think>' }, thought('a', 't')],
    ['as steps', { ...chat('a'), reasoning: ['t', 'u'] }, thought('a', 't\n\nu')],
    ['under another name', { Question: 'q', Complex_CoT: 't', Response: 'a' }, thought('a', 't')],
    ['beside chosen', { prompt: 'q', chosen: [assistant('a')], reasoning: 't' }, thought('a', 't')],
    ['both in a column and in tags', { prompt: 'q', reasoning: 't', response: '<think>t</think>a' }, thought('a', 't')],
    ['with no opening tag', chat('t\n</think>\n\na'), thought('a', 't')],
    ['in empty tags', chat('<think>\n\n</think>\n\na'), thought('a', '')],
    [
      'as a part',
      chat([
        { type: 'thinking', thinking: 't' },
        { type: 'text', text: 'a' },
      ]),
      thought('a', 't'),
    ],
    ['as an empty key', { messages: [user('q'), thought('a', '')] }, assistant('a')],
    ['only spoken of', chat('End it with `</think>`.'), assistant('End it with `</think>`.')],
  ])('is read %s', async (_, row, reply) => expect(await trained(row)).toEqual([user('q'), reply]));

  it('is not trained when it was cut off', async () => {
    await expect(trained(chat('<think>So far'))).rejects.toThrow('never closes it');
  });

  it('is named as unused where the reply has its own', async () => {
    const file = saveLines({ messages: [user('q'), thought('a', 't')], reasoning: 'other' });
    expect((await readConversations(file)).unused).toEqual(['reasoning']);
  });
});

it("leaves a spelled end token out of a task's answer", async () => {
  const { tasks } = await readTasks(saveLines({ prompt: 'q', completion: '<think></think> Oslo<|im_end|>\n' }));
  expect(tasks[0]?.answer).toBe('Oslo');
});

it('trains a reply once when a column repeats it', async () => {
  const messages = [user('q'), assistant('a')];
  expect(await trained({ conversations: messages, response: 'a' })).toEqual(messages);
});
