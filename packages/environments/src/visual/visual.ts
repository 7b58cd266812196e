import { at, createRandom, deriveSeed, InputError, imagesOf, parseInput, type Task } from '@temperkit/core';
import { imageFromPixels } from '@temperkit/images';
import { z } from 'zod';
import { exactMatchEnvironment } from '../exact-match.ts';
import { numberEnvironment } from '../number/number.ts';
import type { Verifier } from '../verifier.ts';
import { PUZZLES, type PuzzleKind } from './puzzles.ts';
import { zoomTool } from './zoom.ts';

const KINDS = Object.keys(PUZZLES) as PuzzleKind[];

export const visualSettingsSchema = z.strictObject({
  zoom: z.boolean().default(true).describe('Whether the model has the zoom tool.'),
  kinds: z.array(z.enum(KINDS)).min(1).default(KINDS).describe('The kinds of task to generate, in turn.'),
});

const tasksSchema = visualSettingsSchema
  .pick({ kinds: true })
  .extend({ count: z.int().min(0), seed: z.int().default(0) });

/** Puzzles and charts, each fixed by the seed and its own index. A task's `kind` column says which it is. */
export async function visualTasks(options: z.input<typeof tasksSchema>): Promise<Task[]> {
  const { count, seed, kinds } = parseInput(tasksSchema, options, 'visualTasks');
  const tasks: Task[] = [];
  for (let index = 0; index < count; index++) {
    const kind = at(kinds, index % kinds.length);
    const { canvas, question, answer, metadata } = PUZZLES[kind](createRandom(deriveSeed(seed, 'visual', index)));
    tasks.push({
      id: `visual-${seed}-${index}`,
      messages: [{ role: 'user', content: question, images: [await imageFromPixels(canvas)] }],
      answer: String(answer),
      metadata: { kind, ...metadata },
    });
  }
  return tasks;
}

/** Questions about images, with a tool that zooms. It scores 1 for the task's answer: as a number if it is one, or else as text. */
export function visualEnvironment({ zoom = true }: { zoom?: boolean } = {}): Verifier {
  const [byNumber, byText] = [numberEnvironment(), exactMatchEnvironment()];
  const verifierOf = ({ answer = '' }: Task): Verifier => (/^-?[\d.,]*\d$/.test(answer.trim()) ? byNumber : byText);
  const imagesIn = ({ messages }: Task) => messages.flatMap(imagesOf);
  return {
    check(task) {
      if (imagesIn(task).length === 0)
        throw new InputError(`Task "${task.id}" has no image. Add one, or map images=COLUMN.`);
      verifierOf(task).check(task);
    },
    ...(zoom && { tools: (task) => [zoomTool(imagesIn(task))] }),
    grade: (task, attempts) => verifierOf(task).grade(task, attempts),
  };
}
