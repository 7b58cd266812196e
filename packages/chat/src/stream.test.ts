import fc from 'fast-check';
import { expect, it } from 'vitest';
import { loadFamily } from '../fixtures/formats.ts';
import { createStreamDecoder } from './index.ts';

it.each(['qwen3', 'zephyr'] as const)('%s streams whole characters that add up to the text', async (family) => {
  const format = await loadFamily(family);
  const decoder = createStreamDecoder(format);
  const property = fc.property(fc.array(fc.constantFrom('The', ' ', ' a', '\n', 'é', '数', '🙂', ' ,')), (parts) => {
    const tokens = [...format.tokenizer.encode(parts.join('')), ...format.stopTokens];
    expect(tokens.map(decoder.push).join('')).toBe(parts.join(''));
    expect(decoder.flush()).toBe('');
  });
  fc.assert(property, { seed: 1 });
});

it('holds back half a character until the end, and skips an id outside the vocabulary', async () => {
  const format = await loadFamily('qwen3');
  const decoder = createStreamDecoder(format);
  const tokens = [format.tokenizer.vocabularySize, ...format.tokenizer.encode('x𝄞').slice(0, -1)];
  expect([tokens.map(decoder.push).join(''), decoder.flush()]).toEqual(['x', '\uFFFD']);
});
