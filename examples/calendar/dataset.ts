import { at, createRandom, deriveSeed } from '@temperkit/core';
import { messagesOf } from './environment.ts';
import type { Split } from './grammar.ts';
import { type Intent, outcomeOf } from './intent.ts';
import type { Said } from './phrases.ts';
import { NOT_WRITING, type Scene, TRAINED, WRITING } from './requests.ts';
import { drawWorld } from './world.ts';

type Kinds = Record<string, readonly [weight: number, draw: (scene: Scene) => Said<Intent>]>;

/** Steps of this size through the weights spread the kinds evenly over any number of tasks. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Each task has a calendar and a date of its own. The splits share no sentence pattern. */
export function drawTasks(split: Split, count: number, kinds: Kinds = { ...WRITING, ...NOT_WRITING }) {
  const weighted = Object.entries(kinds).flatMap(([kind, [weight, draw]]) =>
    Array.from({ length: weight }, () => ({ kind, draw })),
  );
  return Array.from({ length: count }, (_, index) => {
    const random = createRandom(deriveSeed('calendar', split, index));
    const world = drawWorld(random);
    const { kind, draw } = at(weighted, Math.floor(((index * GOLDEN_RATIO) % 1) * weighted.length));
    const [intent, request] = draw({ world, split, random });
    return { messages: messagesOf(world.today, request), kind, intent, ...world, ...outcomeOf(world, intent) };
  });
}

/** Requests that need no write, in wordings that neither training nor validation has. Their answers are not graded. */
export const drawRestraintTest = () => drawTasks('test', 100, NOT_WRITING).map((task) => ({ ...task, mentions: [] }));

/** Of each kind, the share that is demonstrated past its first turn. Kinds whose later turns are hard get more. */
const CONTINUED: Record<string, number> = {
  later: 0.65,
  catchUp: 0.6,
  create: 0.4,
  cancelFuture: 0.45,
  cancelDay: 0.3,
  earlier: 0.6,
  move: 0.6,
  resize: 0.6,
};

/** `turns` says how much of a demonstration SFT reads. Once a write is made, the last turn only reports it. */
export function drawTrainTasks(count: number) {
  const random = createRandom(deriveSeed('calendar', 'turns'));
  return drawTasks('train', count, TRAINED).map((task) => {
    if (random() >= (CONTINUED[task.kind] ?? 0.35)) return { ...task, turns: 1 };
    return { ...task, turns: task.writes.length > 0 && random() < 0.65 ? -1 : null };
  });
}
