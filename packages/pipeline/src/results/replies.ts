/** The run folder's `replies.json`: what the base, the cold start and the final model answered to the same prompts. */

import { join } from 'node:path';
import type { Effort, Message, Reward } from '@temperkit/core';
import { readJson, writeAtomic } from '@temperkit/core/node';
import { keepImages } from '@temperkit/trainer';
import { z } from 'zod';

const FILE = 'replies.json';

export interface Reply {
  /** All that followed the prompt. */
  messages: Message[];
  reward: Reward;
  sampledTokens: number;
  stopReason: string;
}

export interface ReplyTable {
  /** A domain, or the recipe key of the rows that the prompts are from. */
  source: string;
  /** `train` means that the model was trained on these prompts. */
  split: 'train' | 'validation' | 'test';
  decoding: 'sampled' | 'greedy';
  columns: { model: string; effort: Effort | null }[];
  /** A task has a reply for each column, or `null` where it could not be graded. */
  tasks: { prompt: readonly Message[]; answer?: string; replies: (Reply | null)[] }[];
}

export interface Replies {
  /** Identifies all that decided them, where no other file holds them. */
  key?: string;
  tables: ReplyTable[];
}

const fileSchema = z.object({
  formatVersion: z.literal(1),
  key: z.string().optional(),
  tables: z.array(z.custom<ReplyTable>()),
});

/** A run has them once it has been evaluated. */
export const readReplies = (directory: string): Promise<Replies | undefined> =>
  readJson(join(directory, FILE), fileSchema);

export async function writeReplies(directory: string, replies: Replies): Promise<void> {
  await writeAtomic(join(directory, FILE), `${await keepImages(directory, { formatVersion: 1, ...replies })}\n`);
}
