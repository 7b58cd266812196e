import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { chatWith } from '../fixtures/custom-tools.ts';
import { editedFolder } from '../fixtures/formats.ts';
import { type ChatFormatOptions, loadChatFormat, saveChatFormat } from './index.ts';

const messages = [{ role: 'user', content: 'q' } as const];

it("prints today's date, or the day that was named, and a saved template goes by the clock again", async () => {
  vi.useFakeTimers({ now: new Date(2031, 1, 3), toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const folder = await editedFolder('smollm', {
    'chat_template.jinja': chatWith(`{{ strftime_now('%B %d, %Y') }}/{{ strftime_now("%a") }}`),
  });
  const dayIn = async (options: ChatFormatOptions) => {
    const format = await loadChatFormat(folder, options);
    return format.tokenizer.decode(format.prompt(messages).tokens).split('<')[0];
  };
  expect([await dayIn({}), await dayIn({ date: '2026-03-04' })]).toEqual([
    'February 03, 2031/Mon',
    'March 04, 2026/Wed',
  ]);
  await expect(dayIn({ date: '2026-02-30' })).rejects.toThrow('"date" is "2026-02-30"');

  await saveChatFormat(folder, folder, { date: '2026-03-04' });
  expect(await dayIn({})).toBe('February 03, 2031/Mon');
  expect(await readFile(join(folder, 'chat_template.jinja'), 'utf8')).not.toContain('2026');
});
