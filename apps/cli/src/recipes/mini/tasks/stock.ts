/** An office task whose answer is only in a tool's result. */
import { at, pick, shuffled } from '@temperkit/core';
import { type Kind, OPENINGS, type Style } from './kind.ts';

const DEPOTS = 'Oslo Rome Lima Pune Kyiv Bern Doha Riga Baku Apia Graz Kobe Lyon Cork Accra Quito'.split(' ');
const ITEMS = 'bolts nuts nails screws hinges ropes pipes tiles bricks wires'.split(' ');
const [WHICH, AND, MOST, FEWEST, SO] = ['Which of ', ' and ', ' has the most ', ' has the fewest ', ' so '];
const NAMED = 4;
export const STOCK_TOOL = 'check_stock';

export type Stock = Record<string, number>;
export const stockList = (stock: Stock): string =>
  Object.entries(stock)
    .map(([depot, count]) => `${depot}:${count}`)
    .join('\n');

export const stock: Kind = {
  words: [...DEPOTS, ...ITEMS, WHICH, ', ', AND, MOST, FEWEST, SO],
  draw(random) {
    const [item, wantsMost] = [pick(ITEMS, random), random() < 0.5];
    const counts = shuffled([1, 2, 3, 4, 5, 6, 7, 8, 9], random);
    // One depot more is listed than is asked about.
    const depots = shuffled(DEPOTS, random).slice(0, NAMED + 1);
    const held: Stock = Object.fromEntries(depots.map((depot, i) => [depot, at(counts, i)]));
    const named = shuffled(depots, random).slice(0, NAMED);
    const bestOf = (some: readonly string[]): string =>
      some.reduce((best, depot) => ((held[depot] ?? 0) > (held[best] ?? 0) === wantsMost ? depot : best));
    const answer = bestOf(named);
    const thinking: Record<Style, string> = {
      hasty: '',
      terse: '',
      plain: named.map((depot) => `${depot}${held[depot]}`).join(''),
      thorough: named.map((depot, i) => `${depot}:${held[depot]}${SO}${held[bestOf(named.slice(0, i + 1))]}`).join(''),
    };
    return {
      key: `${named.toSorted().join(' ')} ${wantsMost ? 'most' : 'fewest'} ${item}`,
      prompt: `${WHICH}${named.slice(0, -1).join(', ')}${AND}${named.at(-1)}${wantsMost ? MOST : FEWEST}${item}?`,
      answer,
      metadata: { item, stock: held },
      solve(style, random) {
        if (style === 'hasty') return [{ thinking: '', reply: pick(named, random) }];
        return [
          { thinking: OPENINGS[style], tool: STOCK_TOOL, arguments: { item }, result: stockList(held) },
          { thinking: thinking[style], reply: answer },
        ];
      },
    };
  },
};
