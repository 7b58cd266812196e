import { describe, expect, it } from 'vitest';
import {
  commonestVocabulary,
  draftVocabulary,
  fromEagleMaps,
  functionModel,
  modelDrafter,
  parseDraftVocabulary,
  promptLookup,
  toEagleMaps,
} from './index.ts';

const propose = (drafter, tokens, count) =>
  drafter.open().propose({ tokens, count, temperature: 1, topP: 1, random: () => 0.5 });

describe('a reduced vocabulary', () => {
  const vocabulary = draftVocabulary([7, 2, 5, 2], 8);
  const head = functionModel({ name: 'head', vocabularySize: 3, logits: () => [-Infinity, 0, -Infinity] });

  it.each([
    ['as made', vocabulary],
    ['from JSON', parseDraftVocabulary(JSON.parse(JSON.stringify(vocabulary)))],
    ["from EAGLE-3's maps", fromEagleMaps(toEagleMaps(vocabulary))],
  ])('emits id 5 for index 1 of {2, 5, 7}, %s', async (_, vocabulary) => {
    const proposal = await propose(modelDrafter(head, { vocabulary }), [0], 1);
    expect(proposal).toEqual({ tokens: [5], rows: [Float64Array.of(0, 0, 0, 0, 0, 1, 0, 0)] });
  });

  it('writes d2t as offsets, and refuses one that holds ids', () => {
    const maps = toEagleMaps(vocabulary);
    expect(maps).toEqual({ d2t: BigInt64Array.of(2n, 4n, 5n), t2d: Uint8Array.of(0, 0, 1, 0, 0, 1, 0, 1) });
    expect(() => fromEagleMaps({ ...maps, d2t: [2, 5, 7] })).toThrow('name different tokens');
  });

  it('takes the commonest ids, and those that must be kept', () => {
    const samples = [[10, 10, 3, 9], Int32Array.of(10, 9, 4)];
    expect(commonestVocabulary(samples, { size: 4, targetSize: 12, keep: [11] }).ids).toEqual([3, 9, 10, 11]);
    expect(commonestVocabulary([[1]], { size: 9, targetSize: 3 }).ids).toEqual([0, 1, 2]);
    expect(() => commonestVocabulary(samples, { size: 4, targetSize: 10 })).toThrow('samples[0][0] is 10');
  });

  it('refuses a damaged file, and a head of another size', () => {
    const parse = (change) => () => parseDraftVocabulary({ ...vocabulary, ...change }, 'vocabulary.json');
    expect(parse({ ids: [2, 7, 5] })).toThrow(/vocabulary.json.*ids\[2\]: 5 is out of place/);
    expect(parse({ targetSize: 7 })).toThrow('7 is out of place');
    expect(parse({ formatVersion: 2 })).toThrow('formatVersion');
    expect(() => modelDrafter(head, { vocabulary: draftVocabulary([1, 2], 8) })).toThrow('"head" gives 3 logits');
  });
});

describe('promptLookup', () => {
  it.each([
    ['copies what followed', [1, 2, 3, 4, 5, 1, 2], [3, 4, 5]],
    ['prefers the longer match', [7, 1, 2, 3, 0, 1, 2, 4, 7, 1, 2], [3, 0, 1]],
    ['prefers the later of equals', [1, 2, 3, 1, 2, 4, 5, 1, 2], [4, 5, 1]],
    ['continues a repeating pattern', [1, 2, 1, 2], [1, 2, 1]],
    ['continues a run', [6, 6, 6], [6, 6, 6]],
    ['needs two tokens to match', [1, 2, 3, 2], []],
    ['has nothing for one token', [1], []],
  ])('%s', (_, tokens, expected) => {
    expect(propose(promptLookup(), tokens, 3)).toEqual({ tokens: expected });
  });

  it('refuses senseless bounds', () => {
    expect(() => promptLookup({ minMatch: 0 })).toThrow('minMatch is 0');
    expect(() => promptLookup({ minMatch: 3, maxMatch: 2 })).toThrow('maxMatch is 2');
  });
});
