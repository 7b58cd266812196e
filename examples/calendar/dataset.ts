import { at, createRandom, deriveSeed } from '@temperkit/core';
import { messagesOf } from './environment.ts';
import type { Split } from './grammar.ts';
import { type Intent, outcomeOf } from './intent.ts';
import type { Said } from './phrases.ts';
import { NOT_WRITING, PLANNED, type Scene, WRITING } from './requests.ts';
import { planOf } from './thinking.ts';
import { drawWorld } from './world.ts';

type Kinds = Record<string, readonly [weight: number, draw: (scene: Scene) => Said<Intent>]>;

/** Steps of this size through the weights spread the kinds evenly over any number of tasks. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Each task has a calendar and a date of its own. The splits share no sentence pattern. */
export function drawTasks(split: Split, count: number, kinds: Kinds = { ...WRITING, ...NOT_WRITING }, first = 0) {
  const weighted = Object.entries(kinds).flatMap(([kind, [weight, draw]]) =>
    Array.from({ length: weight }, () => ({ kind, draw })),
  );
  return Array.from({ length: count }, (_, index) => {
    const random = createRandom(deriveSeed('calendar', split, first + index));
    const world = drawWorld(random);
    const { kind, draw } = at(weighted, Math.floor(((index * GOLDEN_RATIO) % 1) * weighted.length));
    const [intent, request] = draw({ world, split, random });
    return { messages: messagesOf(world.today, request), kind, intent, ...world, ...outcomeOf(world, intent) };
  });
}

/** Requests that need no write, in wordings that neither training nor validation has. Their answers are not graded. */
export const drawRestraintTest = () => drawTasks('test', 100, NOT_WRITING).map((task) => ({ ...task, mentions: [] }));

/** Requests with their plans and no tools, from the `first` task on. One is far shorter than a whole demonstration. */
export const drawPlans = (count: number, first: number) =>
  drawTasks('train', count, PLANNED, first).map(({ messages, intent, today }) => ({
    messages: [
      ...messages,
      { role: 'assistant', reasoning_content: planOf(intent, today), content: 'I have no tools here.' },
    ],
  }));
