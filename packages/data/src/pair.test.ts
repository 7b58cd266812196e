import { describe, expect, it } from 'vitest';
import { readPreferences } from './index.ts';
import { assistant, user } from './testing/rows.ts';
import { save, saveLines } from './testing/scratch.ts';

const system = { role: 'system', content: 's' };
const history = [user('1'), assistant('2'), user('q')];
const [good, bad] = [assistant('good'), assistant('bad')];
const texts = { chosen: 'good', rejected: 'bad' };
const inside = { chosen: [...history, good], rejected: [...history, bad] };
const transcript = '\n\nHuman: 1\n\nAssistant: 2\n\nHuman: q\n\nAssistant:';
const pairAfter = (prompt: unknown[], line = 1) => ({ prompt, chosen: [good], rejected: [bad], line });

describe('readPreferences', () => {
  it.each<[string, object, unknown[]]>([
    ['text', { prompt: 'q', ...texts }, [user('q')]],
    ['text with the prompt inside', { chosen: 'It is good', rejected: 'It is bad' }, [user('It is')]],
    ['messages', { prompt: history, chosen: [good], rejected: [bad] }, history],
    ['messages with the prompt inside', inside, history],
    ['the prompt apart and inside', { prompt: '1', ...inside, messages: inside.chosen }, history],
    ['transcripts', { chosen: `${transcript} good`, rejected: `${transcript} bad` }, history],
    ['a transcript as the prompt', { prompt: transcript, ...texts }, history],
    ['a system column', { system: 's', ...inside }, [system, ...history]],
    ['a conversation beside a bare reply', { chosen: inside.chosen, rejected: 'bad' }, history],
    [
      "OpenAI's shape",
      { input: { messages: history }, preferred_output: [good], non_preferred_output: [bad] },
      history,
    ],
    [
      'ShareGPT',
      {
        conversations: [{ from: 'human', value: 'q' }],
        chosen: { from: 'gpt', value: 'good' },
        rejected: { from: 'gpt', value: 'bad' },
      },
      [user('q')],
    ],
  ])('reads %s', async (_, row, prompt) => {
    const { pairs, skipped } = await readPreferences(saveLines(row));
    expect({ pairs, skipped }).toMatchObject({ pairs: [pairAfter(prompt)], skipped: [] });
  });

  it('reads a table under a map, with messages as JSON text', async () => {
    const cell = JSON.stringify([bad]).replaceAll('"', '""');
    const file = save('pairs.csv', `Votes\r\nTask;Better;Worse;Voter\r\nq;good;"${cell}";Ann\r\n`);
    expect(await readPreferences(file, { map: 'prompt=Task,chosen=Better,rejected=Worse' })).toEqual({
      pairs: [{ ...pairAfter([user('q')], 3), metadata: { Voter: 'Ann' } }],
      skipped: [],
      unused: ['Voter'],
    });
  });

  it('keeps every turn after the sides part, and the tools', async () => {
    const call = { id: 'c', type: 'function', function: { name: 'f', arguments: '{}' } };
    const chosen = [assistant('', { tool_calls: [call] }), { role: 'tool', content: '7', tool_call_id: 'c' }, good];
    const tools = [{ type: 'function', function: { name: 'f' } }];
    const { pairs } = await readPreferences(saveLines({ ...inside, chosen: [...history, ...chosen], tools }));
    expect(pairs).toEqual([{ ...pairAfter(history), chosen, metadata: { tools } }]);
  });

  it("does not take a judge's rationale for the chosen reply's thinking", async () => {
    const { pairs, unused } = await readPreferences(saveLines({ prompt: 'q', ...texts, rationale: 'It is kinder.' }));
    expect([pairs[0]?.chosen, unused]).toEqual([[good], ['rationale']]);
  });

  it('ends a prompt inside text at a line, and asks if another column could be the prompt', async () => {
    const file = saveLines({ note: 'From a quiz', chosen: 'Why?\nIt is good', rejected: 'Why?\nIt is gone' });
    await expect(readPreferences(file)).rejects.toThrow('Map prompt=note if that is the prompt');
    const { pairs } = await readPreferences(file, { map: 'prompt=' });
    expect(pairs).toMatchObject([{ prompt: [user('Why?')], rejected: [assistant('It is gone')] }]);
  });

  it.each<[object, string]>([
    [{ prompt: 'q', chosen: 'good', rejected: 'good ' }, 'the same reply'],
    [{ ...inside, rejected: inside.chosen }, 'the same reply'],
    [{ prompt: 'q', chosen: 'good', rejected: null }, '"rejected" is empty'],
    [{ ...inside, rejected: history }, '"rejected" is empty'],
    [{ chosen: `${transcript} `, rejected: `${transcript} bad` }, '"chosen" is empty'],
    [{ messages: inside.chosen, chosen: '', rejected: 'bad' }, '"chosen" is empty'],
    [{ ...inside, rejected: [...history.with(2, user('other')), bad] }, 'different prompts'],
    [{ ...inside, rejected: [system, ...inside.rejected] }, 'different prompts'],
    [{ prompt: 'q', chosen: '<think>So', rejected: 'bad' }, 'never closes it'],
    [texts, 'no prompt'],
  ])('skips %j', async (row, reason) => {
    const { pairs, skipped } = await readPreferences(saveLines(inside, row));
    expect([pairs.length, skipped]).toEqual([1, [{ line: 2, reason: expect.stringContaining(reason) }]]);
  });

  it.each([
    { prompt: 'q', completion: 'a' },
    { a: 'x', b: 'y' },
    { prompt: 'q', chosen: 'a', rejected: 'a' },
  ])('names the columns of a file with no pair: %j', async (row) => {
    await expect(readPreferences(saveLines(row))).rejects.toThrow(`(found: ${Object.keys(row).join(', ')})`);
  });
});
