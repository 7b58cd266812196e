import { createRandom, deriveSeed, randomInt } from '@temperkit/core';
import { expect, it } from 'vitest';
import { growGraph, pathsOf } from './graph.ts';

it('reuses a concept, refuses a circle, and stops at atomic ones', async () => {
  const finer = { Sea: ['Tides', 'Waves'], Tides: ['The Moon', 'sea'], Waves: ['moon', 'Waves', '?'], 'The Moon': [] };
  const asked = [];
  const graph = await growGraph({
    seeds: ['Sea', 'Land'],
    maxConcepts: 10,
    async refine({ path }) {
      asked.push(path.join(' > '));
      return finer[path.at(-1)] ?? null;
    },
  });
  expect(graph.concepts).toEqual([
    { name: 'Sea', parents: [], status: 'refined' },
    { name: 'Land', parents: [], status: 'open' },
    { name: 'Tides', parents: ['Sea'], status: 'refined' },
    { name: 'Waves', parents: ['Sea'], status: 'refined' },
    { name: 'The Moon', parents: ['Tides', 'Waves'], status: 'atomic' },
  ]);
  expect(asked).toEqual(['Sea', 'Land', 'Sea > Tides', 'Sea > Waves', 'Sea > Tides > The Moon']);
  expect(pathsOf(graph)).toContainEqual(['Sea', 'Waves', 'The Moon']);
});

it('stays acyclic and within its size on any replies, whatever the concurrency', async () => {
  for (let seed = 0; seed < 40; seed++) {
    const refine = async ({ path, known }) => {
      const random = createRandom(deriveSeed(seed, ...path, known.length));
      return Array.from({ length: randomInt(random, 0, 5) }, () => `c${randomInt(random, 0, 25)}`);
    };
    const options = { seeds: ['c0', 'c1', 'c2'], refine, maxConcepts: 5 + (seed % 20) };
    const { concepts } = await growGraph(options);
    expect((await growGraph({ ...options, concurrency: 3 })).concepts).toEqual(concepts);
    expect(concepts.length).toBeLessThanOrEqual(options.maxConcepts);
    const sorted = new Set();
    for (const _ of concepts) {
      for (const { name, parents } of concepts) if (parents.every((parent) => sorted.has(parent))) sorted.add(name);
    }
    expect(sorted.size).toBe(concepts.length);
  }
});
