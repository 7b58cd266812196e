/** Two jugs and a tap: measure out an exact amount. The reward reads the jugs, never what the agent says of them. */
import { createRandom, randomInt, type Task } from '@temperkit/core';
import { defineEnvironment } from '@temperkit/environments';
import { z } from 'zod';

const puzzle = z.object({ small: z.coerce.number(), large: z.coerce.number(), goal: z.coerce.number().positive() });
const jug = z.enum(['small', 'large']);

export default defineEnvironment({
  setup: (task) => ({ puzzle: puzzle.parse(task.metadata), litres: { small: 0, large: 0 } }),
  tools: (tool) => [
    tool({
      name: 'pour',
      description: 'Pours until the source is empty or the target is full.',
      parameters: z.object({ from: z.enum([...jug.options, 'tap']), to: z.enum([...jug.options, 'drain']) }),
      run({ from, to }, { state: { puzzle, litres } }) {
        if (from === 'tap' && to === 'drain') throw new Error('That would never end.');
        const held = from === 'tap' ? Infinity : litres[from];
        const moved = Math.min(held, to === 'drain' ? Infinity : puzzle[to] - litres[to]);
        if (from !== 'tap') litres[from] -= moved;
        if (to !== 'drain') litres[to] += moved;
        return litres;
      },
    }),
  ],
  reward: ({ state }) => (state.litres.large === state.puzzle.goal ? 1 : 0),
});

/** Optional: with this a recipe needs no task files. */
export function generate({ count, seed }: { count: number; seed: number }): Task[] {
  const random = createRandom(seed);
  return Array.from({ length: count }, (_, index) => {
    const [small, pours] = [randomInt(random, 2, 40), randomInt(random, 1, 2)];
    const goal = randomInt(random, 1, 40);
    const large = goal + pours * small;
    const content = `The small jug holds ${small} litres, the large one ${large}. Leave ${goal} in the large one.`;
    return { id: `jugs-${seed}-${index}`, messages: [{ role: 'user', content }], metadata: { small, large, goal } };
  });
}
