import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Template } from '@huggingface/jinja';
import { EFFORTS } from '@temperkit/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { editedFolder, scratchFolder } from '../../fixtures/formats.ts';
import { SEEDED, TOOLS, text } from '../../fixtures/turns.ts';
import { loadChatFormat, renderXtml, saveChatFormat } from '../index.ts';
import { xtmlTemplate } from './jinja.ts';

it.each([true, false])('writes what the renderer does, with thinking %s', (thinking) => {
  const template = new Template(xtmlTemplate(thinking));
  const value = fc.oneof(text, fc.integer(), fc.constantFrom(true, null, [1, 'a'], { b: [2] }));
  const property = fc.property(text, text, value, fc.constantFrom(undefined, ...EFFORTS), (a, b, argument, effort) => {
    const call = { id: '1', type: 'function', function: { name: 'add', arguments: { [`k${a}`]: argument } } };
    const other = { id: '2', type: 'function', function: { name: 'other', arguments: {} } };
    const messages = [
      { role: 'system', content: a },
      { role: 'user', content: b, name: a },
      { role: 'assistant', content: a, reasoning_content: b, tool_calls: [call, other] },
      { role: 'tool', content: a, tool_call_id: '2' },
      { role: 'tool', content: b, tool_call_id: '1' },
    ];
    const request = { messages, tools: TOOLS, thinking_effort: effort, add_generation_prompt: true };
    const segments = renderXtml({ ...request, thinking });
    expect(template.render(request)).toBe(segments.map((segment) => segment.text).join(''));
  });
  fc.assert(property, SEEDED);
});

it('saves a model that then speaks XTML with no options, in the mode that it was saved in', async () => {
  const base = await editedFolder('qwen3', {});
  const options = { template: 'xtml', variables: { thinking: false } };
  await expect(loadChatFormat(base, options)).rejects.toThrow("lacks XTML's marker");
  const inMemory = await loadChatFormat(base, { ...options, addMarkers: true });
  expect(inMemory.newTokens?.map(({ id }) => id)).toEqual([337, 338, 339, 340]);

  const target = await scratchFolder();
  await cp(base, target, { recursive: true });
  await saveChatFormat(base, target, options);
  const saved = await loadChatFormat(target);
  const messages = [{ role: 'user', content: '<|open|>' }] as const;
  expect(saved.prompt(messages)).toEqual(inMemory.prompt(messages));
  expect(saved).toMatchObject({ thinking: false, fingerprint: inMemory.fingerprint });
  expect([saved.newTokens, saved.unfamiliarEnd]).toEqual([undefined, undefined]);
  expect(JSON.parse(await readFile(join(target, 'generation_config.json'), 'utf8')).eos_token_id).toEqual([340]);
  await expect(loadChatFormat(target, { variables: { think: true } })).rejects.toThrow('one template variable');
});
