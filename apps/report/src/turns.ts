import { imageSchema } from '@temperkit/images';
import { z } from 'zod';
import { clip } from './clip.ts';
import type { Turn } from './report.ts';

const MOST_TURNS = 200;

export const messagesSchema = z.array(
  z.object({
    role: z.string(),
    content: z.string(),
    images: z.array(imageSchema).optional(),
    reasoning_content: z.string().optional(),
    tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.string() }) })).optional(),
  }),
);

export function turnsOf(messages: z.output<typeof messagesSchema>): Turn[] {
  const turns = messages.map(({ role, content, images, reasoning_content: thinking, tool_calls: calls }) => ({
    role,
    content: clip(content),
    images: images?.length ? images : undefined,
    thinking: thinking ? clip(thinking) : undefined,
    calls: calls?.map(({ function: call }) => ({ name: call.name, arguments: clip(call.arguments) })),
  }));
  const missing = turns.length - MOST_TURNS;
  const gap: Turn = { role: '…', content: `${missing} more messages in the log` };
  return missing > 1 ? [...turns.slice(0, MOST_TURNS / 2), gap, ...turns.slice(-MOST_TURNS / 2)] : turns;
}
