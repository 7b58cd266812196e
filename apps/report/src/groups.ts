/** The groups that the trajectory browser shows: a few from each stage's log, from its first step to its last. */
import { join } from 'node:path';
import type { Tokenizer } from '@temperkit/chat';
import { EFFORTS, tryParseJson } from '@temperkit/core';
import { imageSchema } from '@temperkit/images';
import { z } from 'zod';
import { clip } from './clip.ts';
import { ifPresent } from './files.ts';
import { piecesOf } from './pieces.ts';
import type { Attempt, Group, Stage, Turn } from './report.ts';
import { spreadLines } from './spread-lines.ts';

/** Distillation's groups are often of one attempt, and cover every domain and effort. */
const groupsShown = ({ kind }: Stage): number => (kind === 'mopd' ? 27 : 8);
const MOST_ATTEMPTS = 8;
const MOST_TURNS = 40;

const messageSchema = z.object({
  role: z.string(),
  content: z.string(),
  images: z.array(imageSchema).optional(),
  reasoning_content: z.string().optional(),
  tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.string() }) })).optional(),
});
const attemptSchema = z.object({
  reward: z.number().nullable(),
  advantage: z.number().nullish(),
  used: z.number(),
  tokenRewards: z.array(z.array(z.number())).optional(),
  trajectory: z.object({
    stopReason: z.string(),
    messages: z.array(messageSchema),
    spans: z.array(z.object({ tokens: z.array(z.number()), mask: z.array(z.number()) })),
  }),
});
const groupSchema = z.object({
  step: z.number(),
  domain: z.string(),
  task: z.string(),
  effort: z.enum(EFFORTS).nullish(),
  budget: z.number().nullish(),
  multiplier: z.number().nullish(),
  harness: z.record(z.string(), z.unknown()).optional(),
  attempts: z.array(attemptSchema),
});

function turnsOf(messages: readonly z.output<typeof messageSchema>[]): Turn[] {
  const turns = messages.map(({ role, content, images, reasoning_content: thinking, tool_calls: calls }) => ({
    role,
    content: clip(content),
    ...(images?.length && { images }),
    ...(thinking && { thinking: clip(thinking) }),
    ...(calls && { calls: calls.map(({ function: call }) => ({ name: call.name, arguments: clip(call.arguments) })) }),
  }));
  const missing = turns.length - MOST_TURNS;
  const gap: Turn = { role: '…', content: `${missing} more messages in the log` };
  return missing > 1 ? [...turns.slice(0, MOST_TURNS / 2), gap, ...turns.slice(-MOST_TURNS / 2)] : turns;
}

function attemptOf(logged: z.output<typeof attemptSchema>, tokenizer: Tokenizer | undefined): Attempt {
  const { tokenRewards, trajectory, ...outcome } = logged;
  const { stopReason, messages, spans } = trajectory;
  const pieces = tokenizer && tokenRewards && spans.map((span, i) => piecesOf(tokenizer, span, tokenRewards[i] ?? []));
  const sampled = spans.reduce((total, { mask }) => total + mask.filter(Boolean).length, 0);
  return { ...outcome, sampled, stopReason, turns: turnsOf(messages), ...(pieces && { pieces }) };
}

const describeHarness = (harness: Record<string, unknown>): string =>
  Object.entries(harness)
    .map(([module, variant]) => `${module}: ${variant}`)
    .join(', ');

export async function readGroups(directory: string, stage: Stage, tokenizer: Tokenizer | undefined): Promise<Group[]> {
  const log = join(directory, 'trajectories', `${stage.id}.jsonl`);
  const lines = (await ifPresent(log, (file) => spreadLines(file, groupsShown(stage)))) ?? [];
  return lines
    .flatMap((line) => tryParseJson(line, groupSchema) ?? [])
    .map(({ step, domain, task, effort, budget, multiplier, harness, attempts }) => ({
      stage: stage.id,
      step,
      domain,
      task,
      effort: effort ?? stage.effort,
      limit: typeof multiplier === 'number' && typeof budget === 'number' ? multiplier * budget : undefined,
      harness: harness && describeHarness(harness),
      attempts: attempts.slice(0, MOST_ATTEMPTS).map((attempt) => attemptOf(attempt, tokenizer)),
      size: attempts.length,
    }));
}
