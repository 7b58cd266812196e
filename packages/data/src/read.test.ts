import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseColumnMap, readConversations, readRows, readTasks, streamRows } from './index.ts';
import { save, saveLines } from './testing/scratch.ts';

const system = { role: 'system', content: 's' };
const user = (content: string) => ({ role: 'user', content });
const assistant = (content: string, reasoning_content?: string) => ({ role: 'assistant', content, reasoning_content });
const worked = { question: 'q', answer: 'It is 2*625 = <<2*625=1250>>1250.\n#### 1,250' };

describe('shapes', () => {
  it.each<[string, unknown, unknown[]]>([
    ['chat', { messages: [system, user('q'), assistant('a')] }, [system, user('q'), assistant('a')]],
    ['chat as JSON text', { messages: JSON.stringify([user('q')]) }, [user('q')]],
    ['text parts', { messages: [{ role: 'user', content: [{ type: 'text', text: 'q' }] }] }, [user('q')]],
    [
      'ShareGPT',
      {
        system: 's',
        conversations: [
          { from: 'human', value: 'q' },
          { from: 'gpt', value: 'a' },
        ],
      },
      [system, user('q'), assistant('a')],
    ],
    ['prompt and completion', { prompt: 'q', reasoning: 't', completion: 0 }, [user('q'), assistant('0', 't')]],
    [
      'lists as prompt and completion',
      { prompt: [user('q')], completion: [assistant('a')] },
      [user('q'), assistant('a')],
    ],
    ['Alpaca', { instruction: 'q', input: 'i', output: 'a' }, [user('q\n\ni'), assistant('a')]],
    ['Alpaca with no input', { instruction: 'q', input: '', output: 'a' }, [user('q'), assistant('a')]],
    ['thinking in tags', { prompt: 'q', response: '<think>\nt\n</think>\n\na' }, [user('q'), assistant('a', 't')]],
  ])('reads %s', async (_, record, messages) => {
    expect(await readRows(saveLines(record))).toEqual({ rows: [{ messages, line: 1 }], skipped: [], unused: [] });
  });

  it('keeps arguments that are text as they are, and writes others as JSON', async () => {
    const tool_calls = ['{"a":  1.0}', { a: 1 }].map((args) => ({ function: { name: 'f', arguments: args } }));
    const { rows } = await readRows(
      saveLines({ messages: [user('q'), { role: 'assistant', content: null, tool_calls }] }),
    );
    const calls = ['{"a":  1.0}', '{"a":1}'].map((text) => ({ type: 'function', function: { arguments: text } }));
    expect(rows[0]?.messages[1]).toMatchObject({ content: '', tool_calls: calls });
  });

  it.each([
    [{ role: 'narrator', content: 'x' }, 'message 2 has the role "narrator"'],
    [{ role: 'assistant', text: 'x' }, 'message 2 has no "content"'],
    [{ role: 'user', content: [{ type: 'image_url' }] }, 'a place for image 1'],
    [{ role: 'assistant', content: 'x', weight: 0.5 }, 'message 2: "weight" is 0.5'],
  ])('refuses the turn %j', async (turn, reason) => {
    await expect(readRows(saveLines({ messages: [user('q'), turn] }))).rejects.toThrow(reason);
  });

  it.each([
    [0, '0'],
    [false, 'false'],
    [' $5.00 ', '$5.00'],
    ['1,2', '1,2'],
    ['#### 7', '7'],
    [worked.answer, '1250'],
    ['So $\\boxed{\\frac{3}{4}}$.', '\\frac{3}{4}'],
    ['#### Heading\nText', '#### Heading\nText'],
  ])('reads the answer %j as %j', async (answer, expected) => {
    expect((await readRows(saveLines({ question: 'q', answer }))).rows[0]?.answer).toBe(expected);
  });
});

describe('the column map', () => {
  it('joins columns, and leaves the rest as metadata', async () => {
    const file = saveLines({ ID: 4, Story: 'b', Question: 'q', 'Sum, total': 51, answer: 'x', Tags: ['t'] });
    expect((await readRows(file, { map: 'prompt=story + Question, answer=Sum, total' })).rows).toEqual([
      { messages: [user('b\n\nq')], answer: '51', line: 1, id: '4', metadata: { answer: 'x', Tags: ['t'] } },
    ]);
  });

  it('can say that a column has no role', async () => {
    const { rows } = await readRows(saveLines({ prompt: 'q', answer: [1, 2] }), { map: { answer: '' } });
    expect(rows).toEqual([{ messages: [user('q')], line: 1, metadata: { answer: [1, 2] } }]);
  });

  it('names its mistakes', async () => {
    const reading = readRows(saveLines({ Question: 'q', Result: 1 }), { map: 'answer=Reslt' });
    await expect(reading).rejects.toThrow('rows.jsonl line 1: no "Reslt" column (found: Question, Result)');
    expect(() => parseColumnMap('question=Q')).toThrow('only messages, system, prompt');
    expect(() => parseColumnMap('prompt')).toThrow('lacks "="');
    expect(() => parseColumnMap('prompt=A,prompt=B')).toThrow('twice');
  });
});

it('names each column and message key that nothing reads, once', async () => {
  const messages = [{ ...user('q'), mood: 'calm', refusal: null }, assistant('a')];
  const file = saveLines({ id: 1, messages, tools: [], source: 'web' }, { id: 2, messages, source: 'book', year: 1 });
  expect((await readConversations(file)).unused).toEqual(['mood', 'source', 'year']);
  expect((await readTasks(file)).unused).toEqual(['mood', 'tools', 'source', 'year']);
});

describe('readTasks', () => {
  it('never leaves the reply in the prompt', async () => {
    const prompt = [user('1'), assistant('2'), user('3')];
    const { tasks } = await readTasks(saveLines({ id: 'a', messages: [...prompt, assistant('So \\boxed{4}.')] }));
    expect(tasks).toEqual([{ id: 'a', messages: prompt, answer: '4', line: 1 }]);
  });

  it('returns ids that are unique, and that survive reordering', async () => {
    const ids = async (...rows: object[]) => (await readTasks(saveLines(...rows))).tasks.map(({ id }) => id);
    const [a, b] = [{ prompt: 'a' }, { prompt: 'b' }];
    expect(await ids(a, b)).toEqual((await ids(b, a)).reverse());
    expect(await ids(...['x', 'x#2', 'x'].map((id) => ({ ...a, id })))).toEqual(['x', 'x#2', 'x#2#2']);
  });
});

describe('readConversations', () => {
  it('replies with a worked answer, whole or as thinking and a result', async () => {
    const reply = async (map: string) =>
      (await readConversations(saveLines(worked), { map })).conversations[0]?.messages[1];
    expect(await reply('')).toEqual(assistant('It is 2*625 = 1250.\n#### 1,250'));
    expect(await reply('thinking=answer')).toEqual(assistant('1250', 'It is 2*625 = 1250.'));
  });

  it('reports a row with nothing to learn from', async () => {
    const { skipped } = await readConversations(saveLines(worked, { messages: [user('q'), assistant('')] }));
    expect(skipped).toEqual([{ line: 2, reason: expect.stringContaining('no reply') }]);
  });
});

it.for([
  ['gsm8k/test', 1319, /^-?\d+$/],
  ['svamp/svamp', 1000, /^\d+$/],
  ['hotpotqa/distractor_100', 100, /./],
  ['self-instruct-human/chat', 427, /./],
] as const)('reads all of %s with no map', async ([name, count, answer], { skip }) => {
  const file = `${process.env.TEMPERKIT_DATA}/${name}.jsonl`;
  skip(!existsSync(file), 'the public data sets are not in TEMPERKIT_DATA');
  const { tasks } = await readTasks(file);
  expect(tasks.filter((task) => answer.test(task.answer ?? ''))).toHaveLength(count);
});

it('lets the event loop turn while it reads, and so stops within a few hundred rows of an abort', async () => {
  const controller = new AbortController();
  const file = save('a.csv', `prompt\n${'q\n'.repeat(20_000)}`);
  let rows = 0;
  const reading = (async () => {
    for await (const _ of streamRows(file, { signal: controller.signal })) {
      if (++rows === 2000) setImmediate(() => controller.abort('stop'));
    }
  })();
  await expect(reading).rejects.toBe('stop');
  expect(rows).toBeLessThan(3000);
});

it('reports progress as rows are taken, however far it has read ahead', async () => {
  const file = saveLines(...Array.from({ length: 1000 }, () => ({ prompt: 'q'.repeat(2000) })));
  let share = 0;
  const shares: number[] = [];
  for await (const _ of streamRows(file, { onProgress: (done, total) => (share = done / total) })) shares.push(share);
  expect(shares[500]).toBeGreaterThan(0.45);
  expect(shares[500]).toBeLessThan(0.7);
  expect(share).toBe(1);
});
