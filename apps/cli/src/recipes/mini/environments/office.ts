import { defineEnvironment } from '@temperkit/environments';
import { z } from 'zod';
import { STOCK_TOOL, stockList } from '../tasks/stock.ts';

const taskSchema = z.object({ item: z.string(), stock: z.record(z.string(), z.number()) });

export default defineEnvironment({
  setup: (task) => ({ ...taskSchema.parse(task.metadata), hasLooked: false }),
  tools: (tool) => [
    tool({
      name: STOCK_TOOL,
      description: 'Lists how many of an item each depot has.',
      parameters: z.object({ item: z.string() }),
      run({ item }, { state }) {
        if (item !== state.item) return 'No such item.';
        state.hasLooked = true;
        return stockList(state.stock);
      },
    }),
  ],
  // A lucky guess scores nothing.
  reward: ({ state, task, reply }) => Number(state.hasLooked && reply.trim() === task.answer),
});
