/** Requests for a short or a long piece, and demonstrations that recite the alphabet for about that long. */
import { at, createRandom, randomNormal } from '@temperkit/core';

const KINDS = [
  { name: 'note', letters: 8 },
  { name: 'essay', letters: 16 },
];
const ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
/** The deviation of a length's logarithm. */
const SPREAD = 0.3;

/** Each number from `first` on gives one request, so ranges that do not overlap share none. */
export function requests(first: number, count: number): { prompt: string }[] {
  return Array.from({ length: count }, (_, index) => ({ prompt: `${first + index} ${at(KINDS, index % 2).name}` }));
}

export function demonstrations(first: number, count: number): { prompt: string; completion: string }[] {
  const random = createRandom(0);
  return requests(first, count).map(({ prompt }, index) => {
    const length = Math.round(at(KINDS, index % 2).letters * Math.exp(SPREAD * randomNormal(random)));
    return { prompt, completion: ALPHABET.slice(0, length) };
  });
}
