import { expect, it } from 'vitest';
import { clusterBootstrap } from './bootstrap.ts';
import { createRandom, randomNormal } from './random.ts';

const width = ({ ci95: [low, high] }: { ci95: [number, number] }): number => high - low;

it('gives the textbook interval for independent trials', () => {
  const trials = Array.from({ length: 400 }, (_, i) => ({ cluster: String(i), value: Number(i < 120) }));
  const { mean, ci95 } = clusterBootstrap(trials, 0);
  const margin = 1.96 * Math.sqrt((0.3 * 0.7) / 400);
  expect(mean).toBe(0.3);
  expect(ci95[0]).toBeCloseTo(0.3 - margin, 2);
  expect(ci95[1]).toBeCloseTo(0.3 + margin, 2);
});

it('gains no confidence from copies of a task in its own cluster', () => {
  const random = createRandom(1);
  const tasks = Array.from({ length: 40 }, (_, i) => ({ cluster: String(i), value: random() }));
  const copies = tasks.flatMap((task) => Array.from({ length: 9 }, () => task));
  const unclustered = copies.map(({ value }, i) => ({ cluster: String(i), value }));
  expect(width(clusterBootstrap(copies, 0))).toBeCloseTo(width(clusterBootstrap(tasks, 0)), 10);
  expect(width(clusterBootstrap(unclustered, 0))).toBeLessThan(0.4 * width(clusterBootstrap(tasks, 0)));
});

it('covers the true mean about 95 times in 100 when tasks in a cluster move together', () => {
  const random = createRandom(2);
  const covers = Array.from({ length: 100 }, (_, seed) => {
    const tasks = Array.from({ length: 30 }, (_, i) => {
      const shared = randomNormal(random);
      return Array.from({ length: 1 + (i % 5) }, () => ({
        cluster: String(i),
        value: shared + 0.3 * randomNormal(random),
      }));
    });
    const [low, high] = clusterBootstrap(tasks.flat(), seed).ci95;
    return low < 0 && high > 0;
  });
  expect(covers.filter(Boolean).length).toBeGreaterThanOrEqual(88);
  expect(covers.filter(Boolean).length).toBeLessThan(100);
});
