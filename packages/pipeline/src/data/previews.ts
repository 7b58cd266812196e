/** A few of a supervised stage's prompts, on which a run with no tasks shows its model before and after. */

import { draw, type Message, type ToolSpec } from '@temperkit/core';
import { declaredTools } from './tools.ts';

const ROWS = 8;

export interface Previews {
  /** The recipe key of their rows. */
  source: string;
  split: 'train' | 'validation';
  /** `answer` is the row's own reply. */
  rows: { prompt: Message[]; tools?: ToolSpec[]; answer: string }[];
}

/** A row that could be encoded, with the replies that it is trained on. */
export interface PreviewRow {
  messages: readonly Message[];
  metadata?: { tools?: unknown };
}

/** From the held-out rows if there are any, since a model may repeat the others from memory. */
export function previewsOf(section: string, train: readonly PreviewRow[], validation: readonly PreviewRow[]): Previews {
  const isHeldOut = validation.length > 0;
  const rows = draw(isHeldOut ? validation : train, ROWS, 0).map(({ messages, metadata }) => {
    const last = messages.findLastIndex((turn) => turn.role === 'assistant' && turn.weight !== 0);
    const tools = declaredTools(messages, metadata?.tools);
    return { prompt: messages.slice(0, last), ...(tools && { tools }), answer: messages[last]?.content ?? '' };
  });
  return { source: `${section}.${isHeldOut ? 'validation' : 'data'}`, split: isHeldOut ? 'validation' : 'train', rows };
}
