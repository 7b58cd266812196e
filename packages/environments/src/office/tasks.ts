import {
  at,
  createRandom,
  deriveSeed,
  type Json,
  parseInput,
  type Random,
  randomInt,
  shuffled,
  type Task,
} from '@temperkit/core';
import { z } from 'zod';
import type { ScenarioInput } from './scenario.ts';
import { complaint, DISTRACTIONS, REQUESTS } from './stories.ts';

const optionsSchema = z.strictObject({
  count: z.int().min(0),
  seed: z.int().default(0),
  days: z.int().min(1).max(REQUESTS.length).default(3),
  /** Adds an event that a judge grades. */
  judged: z.boolean().default(false),
});

const NAMES = 'ada bo chen dara eli farah gus hana ivo jun kofi lena mira noor omar pia ravi sol tess uma'.split(' ');
const FIRST_MONDAY = Date.UTC(2030, 0, 7);
const DAY_MS = 86_400_000;

function drawTask(id: string, days: number, judged: boolean, random: Random): Task {
  const first = randomInt(random, 0, 2500);
  const dateOf = (day: number): string => {
    const working = first + day - 1;
    return new Date(FIRST_MONDAY + (working + 2 * Math.floor(working / 5)) * DAY_MS).toISOString().slice(0, 10);
  };
  const names = shuffled(NAMES, random);
  let named = 0;
  const week = { random, days, dateOf, colleague: () => `${at(names, named++)}@example.com` };
  const extras = [at(shuffled(DISTRACTIONS, random), 0), ...(judged ? [complaint] : [])];
  const stories = [
    ...shuffled(REQUESTS, random)
      .slice(0, days + 1)
      .map((story, index) => story({ ...week, day: (index % days) + 1 })),
    ...extras.map((story) => story({ ...week, day: randomInt(random, 1, days) })),
  ];
  const scenario: ScenarioInput = {
    dates: Array.from({ length: days }, (_, index) => dateOf(index + 1)),
    files: Object.fromEntries(stories.flatMap(({ files = {} }) => Object.entries(files))),
    meetings: shuffled(
      stories.flatMap(({ meetings = [] }) => meetings),
      random,
    ),
    events: shuffled(
      stories.flatMap(({ events }) => events),
      random,
    ),
  };
  const content =
    `You are the office assistant, standing in for ${week.colleague()} and reporting to ${week.colleague()}, ` +
    `from ${dateOf(1)} to ${dateOf(days)}. Your colleagues' addresses end in @example.com.`;
  return { id, messages: [{ role: 'user', content }], metadata: { scenario: scenario as Json } };
}

/** Weeks at the office, each fixed by the seed and its own index. Every day brings a request. */
export function officeTasks(options: z.input<typeof optionsSchema>): Task[] {
  const { count, seed, days, judged } = parseInput(optionsSchema, options, 'officeTasks');
  return Array.from({ length: count }, (_, index) =>
    drawTask(`office-${seed}-${index}`, days, judged, createRandom(deriveSeed(seed, 'office', index))),
  );
}
